import { isClientsServer } from '../../core/kinds.ts';
import { lostFrom } from '../../core/lists.ts';
import type { ProcessReading } from '../../core/snapshot.ts';
import { type Kernel, realKernel } from '../../process/end/kernel.ts';
import { prepareForSaves } from '../../process/end/saving.ts';
import { findObstacles, signalAll } from '../../process/end/signal.ts';
import {
  awaitAll,
  awaitExits,
  CONFIRM_MS,
  type Ending,
  hadGone,
  isGone,
  type TerminateOptions,
  terminate,
} from '../../process/end/terminate.ts';
import { ProcessTree } from '../../process/tree.ts';
import type { Spared } from '../members.ts';
import type { ClosePlan } from './plan.ts';

/** For a client's own signals, and the hang-up of a terminal, to take effect. */
const SETTLE_MS = 500;
/** A server leaves when its input ends, and may save as it does. TERM would cut that short. */
const SERVER_EXIT_MS = 2000;

/** What came of closing, or in a dry run would. */
export interface CloseResult {
  ended: ProcessReading[];
  /** Those among them that outlasted their grace. */
  killed?: ProcessReading[];
  /** Clients that got KILL at once, so that they could not end what is spared. */
  withoutHooks?: ProcessReading[];
  spared: Spared[];
  /** Signalled, and still there. */
  failed: Ending<ProcessReading>[];
}

function goneAmong(processes: ProcessReading[], kernel: Kernel): ProcessReading[] {
  const obstacles = findObstacles(processes, kernel);
  return processes.filter((_, index) => hadGone(obstacles[index]));
}

/** Waits for their end, since a dying process has no executable, and would pass for another program. */
export async function killOutright({ killedOutright }: ClosePlan, kernel: Kernel): Promise<void> {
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
export async function executePlan(
  plan: ClosePlan,
  options: TerminateOptions,
  closeTerminal?: () => Promise<void>,
): Promise<CloseResult> {
  const { dryRun, kernel = realKernel } = options;
  const { signalled, killedOutright, commands, endangered } = plan;
  const tree = new ProcessTree(signalled);
  const servers = signalled.filter((one) => [one, ...tree.ancestorsOf(one)].some(isClientsServer));
  const awaitSaves = dryRun ? undefined : await prepareForSaves(servers);
  if (!dryRun) await killOutright(plan, kernel);
  const endings = await terminate(
    signalled.filter((one) => !servers.includes(one)),
    options,
  );
  if (awaitSaves) await awaitAll(servers, SERVER_EXIT_MS, kernel, awaitSaves);
  endings.push(...(await terminate(servers, { dryRun, kernel, awaitEnd: awaitSaves })));
  await closeTerminal?.();
  // Children often leave with their parent, before their own signal.
  const failed = endings.filter((ending) => !isGone(ending));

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
  // A wrapper such as `su` takes only the top of a spared branch with it.
  const orphans = others.flatMap(({ process, why, below = [] }) =>
    gone.includes(process) ? lostFrom(below, goneAmong(below, kernel)).map((one) => ({ process: one, why })) : [],
  );
  return {
    ended: [...signalled.filter((one) => !failed.some(({ target }) => target === one)), ...gone],
    killed: endings.flatMap(({ target, outcome }) => (outcome === 'killed' ? target : [])),
    withoutHooks: killedOutright,
    spared: [...others.filter(({ process }) => !gone.includes(process)), ...orphans],
    failed,
  };
}
