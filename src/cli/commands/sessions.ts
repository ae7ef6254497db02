import type { Command } from 'commander';
import { EXIT, usageError } from '../../core/errors.ts';
import { closeSessions, idleSessions, realCloseContext } from '../../sessions/close/close-many.ts';
import { listSessions } from '../../sessions/list.ts';
import { loadConfig } from '../../store/config/load.ts';
import { findHome } from '../../store/home.ts';
import { readSuperviseStatus } from '../../supervise/status.ts';
import { countOption, durationOption } from './options.ts';
import { printSessions } from './sessions-listing.ts';

interface CloseFlags {
  idle?: number;
  dryRun?: boolean;
  force?: boolean;
  handOver?: boolean;
}

async function close(pids: number[], { idle: idleMs, ...flags }: CloseFlags): Promise<void> {
  if (pids.length === 0 && idleMs === undefined) {
    throw usageError('name the sessions to close by PID (see: mac-pressure sessions), or with --idle 2h');
  }
  const home = findHome();
  const { sessions } = await listSessions(home);
  const supervised = readSuperviseStatus(home, []).units;
  const context = { ...(await realCloseContext(home, await loadConfig(home))), supervised };
  const chosen = pids.length > 0 ? pids : idleSessions(sessions, idleMs ?? 0, context, Date.now());
  if (!(await closeSessions(chosen, context, { idleMs, ...flags }))) process.exitCode = EXIT.refused;
}

export function define(command: Command): void {
  command.option('--json', 'for scripts').action(printSessions);
  command
    .command('close')
    .description('end each session as leaving it would, and print how to resume it')
    .argument('[pid...]', 'as listed', (text: string, pids: number[] = []) => [...pids, countOption(text)])
    .option(
      '--idle <duration>',
      'only sessions idle for this long, such as 2h; without PIDs, all of those',
      durationOption,
    )
    .option('--dry-run', 'say what would happen, and change nothing')
    .option('--force', 'also a session that is working')
    .option('--hand-over', "give the thread to the same client's next session in that folder")
    .action(close);
}
