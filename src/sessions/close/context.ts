import { execa } from 'execa';
import { SECOND_MS } from '../../core/units.ts';
import { realKernel } from '../../process/end/kernel.ts';
import { processTable } from '../../process/table.ts';
import type { Config } from '../../store/config/schema.ts';
import type { Home } from '../../store/home.ts';
import { findCaller } from '../caller.ts';
import { listSessions } from '../list.ts';
import type { BackgroundJob } from '../session.ts';
import type { CloseContext } from './close.ts';
import { sampleCpu } from './working.ts';

async function stopJob({ id, variables: { HOME, CLAUDE_CONFIG_DIR } }: BackgroundJob): Promise<boolean> {
  const env = { HOME: HOME ?? process.env.HOME, CLAUDE_CONFIG_DIR };
  return !(await execa('claude', ['stop', id], { env, stdio: 'ignore', timeout: 30 * SECOND_MS, reject: false }))
    .failed;
}

/** The real machine, as `sessions close` sees it. */
export async function realCloseContext(home: Home, config: Config): Promise<CloseContext> {
  return {
    home,
    config,
    caller: await findCaller(home),
    ancestors: processTable.readAncestors(process.pid).map(({ pid }) => pid),
    list: () => listSessions(home),
    sampleCpu: (processes) => sampleCpu(home, processes),
    stopJob,
    kernel: realKernel,
  };
}
