// Stops a job. Like the kernel, it first ends only what grows, so that what waits for that sees a failure and tidies up,
// with the job's other processes still there to help. Only a script that would overlook the failure is ended with it.

import { setTimeout as sleep } from 'node:timers/promises';
import { tryLook } from '../../core/errors.ts';
import { signalAll } from '../../process/end/signal.ts';
import type { ProcessFacts } from '../../process/facts.ts';
import { stagesCutOff } from '../../process/pipes.ts';
import { processTable } from '../../process/table.ts';
import { ProcessTree } from '../../process/tree.ts';
import type { Pauser } from './pauser.ts';
import { isShell, isTidyTool, LEFT_TO_FAIL, signalAboveFailure, signalForTrap } from './programs.ts';
import { GRACE_MS, TIDY_MS } from './reap.ts';
import { bytesIn, type RecentGains } from './recent-gains.ts';
import type { Limit } from './spared.ts';

const POLL_MS = 100;

interface Stopped {
  /** What is to end, parents first. */
  look(): ProcessFacts[];
  /** The instance id of the process whose own status the caller reads. */
  first?: string;
  pauser: Pauser;
}

interface Cause {
  gains: RecentGains;
  at: Limit;
}

/** All at once, as by Ctrl-C. On TERM the first process might exit with 0, and pass for a success. */
function endAll({ look, first, pauser }: Stopped, tree = look()): Promise<void> {
  const signals = new Map(
    tree.map((row) => {
      const isFirst = row.instanceId === first;
      return [row.pid, signalForTrap(row, isFirst, tree) ?? (isFirst ? 'SIGKILL' : undefined)];
    }),
  );
  return pauser.end(look, GRACE_MS, [...signals.values()].some(Boolean) ? ({ pid }) => signals.get(pid) : undefined);
}

/** For a process that waits for what grows: the signal on which it tidies up, if it may. */
function signalAbove(
  row: ProcessFacts,
  failing: ProcessFacts[],
  isAboveTidying: boolean,
  at: Limit,
): NodeJS.Signals | undefined {
  if (isShell(row)) return signalAboveFailure(row, failing);
  // Make passes TERM on to a step that is tidying up. It removes its target on a hang-up too.
  if (isTidyTool(row)) return isAboveTidying ? 'SIGHUP' : 'SIGTERM';
  // Nothing shows whether a program overlooks a failure. At the floor it would have met that one without us.
  return at === 'floor' ? LEFT_TO_FAIL : undefined;
}

/** The signals that end the growers and fail the job, and who is then waited for. Nothing if nobody would tidy up. */
function planFirstStep(tree: ProcessFacts[], { gains, at }: Cause, first?: string) {
  const family = new ProcessTree(tree);
  const hogs = family.withDescendants(gains.growersIn(tree));
  const ancestors = new Set(hogs.flatMap((hog) => family.ancestorsOf(hog)));
  const above = tree.filter((row) => ancestors.has(row) && !hogs.includes(row));
  const signals = new Map<ProcessFacts, NodeJS.Signals>();
  const tidying: ProcessFacts[] = [];
  for (const row of above.toReversed()) {
    const own = signalAbove(
      row,
      [...above, ...hogs],
      family.withDescendants([row]).some((one) => tidying.includes(one)),
      at,
    );
    signals.set(row, own ?? 'SIGKILL');
    if (own) tidying.push(row);
  }
  if (tidying.length === 0) return undefined;
  // A reader would take the end of its input for the whole of it.
  const pipes = tryLook(() => processTable.listPipeEnds()) ?? [];
  const pids = hogs.map(({ pid }) => pid);
  const readers = stagesCutOff(pids, 'downstream', pipes).flatMap((pid) => family.get(pid) ?? []);
  const leader = tree.filter(({ instanceId }) => instanceId === first);
  const ended = [...new Set([...leader, ...readers, ...hogs])].filter((row) => !above.includes(row));
  for (const row of ended) {
    // On TERM it might exit with 0.
    const isAwaited = row.instanceId === first || signals.get(family.parentOf(row) ?? row) === LEFT_TO_FAIL;
    signals.set(row, signalForTrap(row, isAwaited, ended) ?? (isAwaited ? 'SIGKILL' : 'SIGTERM'));
  }
  return { order: [...above, ...ended], signals, hogs, tidying };
}

export async function stopTree(job: Stopped, cause?: Cause): Promise<void> {
  const tree = job.look();
  const plan = cause && planFirstStep(tree, cause, job.first);
  if (!plan) return endAll(job, tree);
  const { order, signals, hogs, tidying } = plan;
  signalAll(order, (row) => signals.get(row) as NodeJS.Signals);
  job.pauser.resume();

  const startedAt = performance.now();
  const among = (some: ProcessFacts[], now: ProcessFacts[]): ProcessFacts[] =>
    now.filter((row) => some.some(({ instanceId }) => instanceId === row.instanceId));
  for (let now = tree; among(tidying, now).length > 0; now = job.look()) {
    const [waitedMs, dying] = [performance.now() - startedAt, among(hogs, now)];
    if (waitedMs >= GRACE_MS) signalAll(dying, 'SIGKILL');
    const hasGrownBack = bytesIn(now.filter((row) => !dying.includes(row))) >= bytesIn(tree);
    if (hasGrownBack || waitedMs >= TIDY_MS) return endAll(job);
    await sleep(POLL_MS);
  }
  // What was started in order to tidy up, such as a server that is put back, lives on.
  const look = (): ProcessFacts[] => {
    const now = job.look();
    return new ProcessTree(now).withDescendants(among(tree, now));
  };
  return endAll({ ...job, look });
}
