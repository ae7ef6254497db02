import { groupBy } from '../../core/lists.ts';
import { quoteName } from '../../core/safe-text.ts';
import type { ProcessReading } from '../../core/snapshot.ts';
import { type Kernel, realKernel } from '../../process/end/kernel.ts';
import { findObstacles, signalAll } from '../../process/end/signal.ts';
import {
  awaitExits,
  CONFIRM_MS,
  type Ending,
  isGone,
  OUTCOME_TEXT,
  type TerminateOptions,
  terminate,
} from '../../process/end/terminate.ts';
import type { Spared } from '../tree.ts';
import type { Leaving } from './plan.ts';

/** For a client's own signals, and the hang-up of a terminal, to take effect. */
const SETTLE_MS = 500;

/** What came of leaving, or in a dry run would. */
export interface Aftermath {
  ended: ProcessReading[];
  spared: Spared[];
  /** Signalled, and still there. */
  failed: Ending<ProcessReading>[];
}

function goneAmong(processes: ProcessReading[], kernel: Kernel): ProcessReading[] {
  const obstacles = findObstacles(processes, kernel);
  return processes.filter((_, index) => obstacles[index] === 'gone' || obstacles[index] === 'reused');
}

/** Waits for their end, since a dying process has no executable, and would pass for another program. */
export async function killOutright({ killedOutright }: Leaving, kernel: Kernel): Promise<void> {
  // A client before its launcher, whose end it would notice.
  const clients = killedOutright.toReversed();
  const deliveries = signalAll(clients, 'SIGKILL', kernel);
  await awaitExits(
    clients.filter((_, index) => deliveries[index] === 'sent'),
    CONFIRM_MS,
    kernel,
  );
}

/** Carries the plan out, and then looks at what is left. A caller that keeps their terminal open closes it in between. */
export async function leave(
  plan: Leaving,
  options: TerminateOptions,
  closeTerminal?: () => Promise<void>,
): Promise<Aftermath> {
  const { dryRun, kernel = realKernel } = options;
  const { signalled, killedOutright, commands, endangered } = plan;
  if (!dryRun) await killOutright(plan, kernel);
  const endings = await terminate(signalled, options);
  await closeTerminal?.();
  // Children often leave with their parent, before their own signal.
  const failed = endings.filter((ending) => !isGone(ending) && ending.outcome !== 'would-end');

  const unsignalled = [...commands, ...endangered.filter((one) => !signalled.includes(one))];
  const others = [
    ...unsignalled.map(
      (process): Spared => ({ process, why: dryRun ? 'if it can run without its client' : 'left running' }),
    ),
    ...plan.spared,
  ];
  if (!dryRun && others.length > 0) await kernel.sleep(SETTLE_MS);
  const otherProcesses = others.map(({ process }) => process);
  const gone = dryRun
    ? unsignalled.filter((one) => killedOutright.length === 0 || endangered.includes(one))
    : goneAmong(otherProcesses, kernel);
  return {
    ended: [...signalled.filter((one) => !failed.some(({ target }) => target === one)), ...gone],
    spared: others.filter(({ process }) => !gone.includes(process)),
    failed,
  };
}

/** Such as `node 11 12, curl 13`. */
export const namesOf = (processes: Pick<ProcessReading, 'name' | 'pid'>[]): string =>
  Array.from(
    groupBy(processes, ({ name }) => name),
    ([name, same]) => `${quoteName(name)} ${same.map(({ pid }) => pid).join(' ')}`,
  ).join(', ');

export function aftermathLines({ ended, spared, failed }: Aftermath, dryRun = false): string[] {
  const reasons = groupBy(spared, ({ why }) => why);
  return [
    ...(ended.length > 0 ? [`${dryRun ? 'Would end' : 'Ended'}: ${namesOf(ended)}`] : []),
    ...failed.map(({ target, outcome }) => `${namesOf([target])}: ${OUTCOME_TEXT[outcome]}`),
    ...Array.from(
      reasons,
      ([why, same]) => `${dryRun ? 'Would spare' : 'Spared'}: ${namesOf(same.map(({ process }) => process))} (${why})`,
    ),
  ];
}
