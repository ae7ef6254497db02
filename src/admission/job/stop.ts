// Stops a job. Like the kernel, it first ends only what grows, so that what waits for that sees a failure and tidies up,
// with the job's other processes still there to help. Only a script that would overlook the failure is ended with it.

import { pollUntil } from '../../core/cadence.ts';
import { tryLook } from '../../core/errors.ts';
import { lostFrom } from '../../core/lists.ts';
import { MiB } from '../../core/units.ts';
import { realKernel } from '../../process/end/kernel.ts';
import { prepareForSaves, QUIET_HANDLER_MS } from '../../process/end/saving.ts';
import { signalAll } from '../../process/end/signal.ts';
import { type AwaitEnd, awaitAll, awaitExits, CONFIRM_MS, terminateAll } from '../../process/end/terminate.ts';
import type { ProcessFacts } from '../../process/facts.ts';
import { processTable } from '../../process/table.ts';
import { UNTRAPPED_SIGNAL } from '../../programs/shell/traps.ts';
import { among, branchesLeftOf } from './membership.ts';
import { Pauser } from './pauser.ts';
import { AS_BY_CTRL_C, AS_BY_TIMEOUT, hasStepsToCome, isShell, LEFT_TO_FAIL } from './programs.ts';
import { GRACE_MS, TIDY_MS } from './reap.ts';
import { bytesIn, type RecentGains } from './recent-gains.ts';
import type { Limit } from './spared.ts';
import { findSavers, type Haste, planAllAtOnce, planFirstStep, type Signals } from './stop-signals.ts';

const POLL_MS = 100;
/** Long enough to see whether it writes. */
const LAST_GRACE_MS = 300;
/** What it may take to tidy up, as for one more small command. */
const TIDYING_BYTES = 8 * MiB;

interface Stopped {
  /** What is to end, parents first. */
  look(): ProcessFacts[];
  /** The instance id of the process whose own status the caller reads. */
  first?: string;
  pauser: Pauser;
  /** Whether a script may be paused for a while. `isOutlasted`: the first process will live as long. */
  mayHold(isOutlasted: boolean): boolean;
}

/** What a stop for memory is about. */
export interface Shortage {
  at: Limit;
  /** Whether the machine can no longer wait for a save. */
  isRunningOut(): boolean;
}

type Cause = Shortage & { gains: RecentGains };

/** Times the job's size: what a process may take on after its signal. A save may begin with a copy of its data. */
const MOST_GROWTH = { saving: 3, otherwise: 0.5 };

/** Call it before the signal. */
function prepareForJob({ tree, mostBytes }: Haste, { isRunningOut }: Cause): Promise<AwaitEnd> {
  return prepareForSaves(tree, {
    quietMs: QUIET_HANDLER_MS,
    isUrgent: ({ grownBytes, hasNewFile }) =>
      isRunningOut() || grownBytes > MOST_GROWTH[hasNewFile ? 'saving' : 'otherwise'] * mostBytes,
  });
}

const kill = (due: ProcessFacts[]): unknown => signalAll(due, 'SIGKILL');

/**
 * Sends the signals, in their order, and returns once the growers have gone. What waits for a process that may save is
 * paused meanwhile, or its trap, or its caller, would find half a checkpoint.
 */
async function signalJob(job: Stopped, signals: Signals, haste: Haste, awaitSaves: AwaitEnd): Promise<void> {
  const { savers, waiting } = findSavers(signals, haste);
  const held = waiting.length > 0 && job.mayHold(false) ? waiting : [];
  const doomed = waiting.filter((row) => signals.get(row) === 'SIGKILL');
  const pauser = new Pauser(() => held);
  if (held.length > 0) job.pauser.resume();
  pauser.pause();
  const signalOf = (row: ProcessFacts): NodeJS.Signals => {
    if (!doomed.includes(row)) return signals.get(row) as NodeJS.Signals;
    // Should anybody wake it, it dies at once.
    if (held.includes(row)) return UNTRAPPED_SIGNAL;
    return isShell(row) && !hasStepsToCome(row, haste.tree) ? LEFT_TO_FAIL : 'SIGKILL';
  };
  signalAll([...signals.keys()], signalOf);
  job.pauser.resume();
  await awaitAll(haste.growers, GRACE_MS, realKernel, awaitSaves, kill);
  await awaitExits(haste.growers, CONFIRM_MS);
  if (held.length > 0) await awaitExits(savers, TIDY_MS);
  kill(among(doomed, held));
  await pauser.release();
}

/** Waits for `tidying`, unless the job grows back, and returns those that stay. `onLook` is given what is left each time. */
async function awaitTidying(
  look: Stopped['look'],
  tidying: ProcessFacts[],
  { growers, mostBytes }: Haste,
  awaitSaves: AwaitEnd,
  onLook?: (now: ProcessFacts[]) => void,
): Promise<ProcessFacts[]> {
  await pollUntil(TIDY_MS, POLL_MS, () => {
    const now = look();
    onLook?.(now);
    const hasGrownBack = bytesIn(lostFrom(now, among(growers, now))) >= mostBytes + TIDYING_BYTES;
    return hasGrownBack || among([...tidying, ...growers], now).length === 0;
  });
  // Only a save that is under way outlasts that.
  return awaitAll(among(tidying, look()), LAST_GRACE_MS, realKernel, awaitSaves);
}

const commandsOf = (rows: ProcessFacts[]): string[] =>
  tryLook(() => processTable.readCommands(rows))?.map(({ argv }) => argv.join('\0')) ?? [];

async function endAll(job: Stopped, tree: ProcessFacts[], haste: Haste, awaitSaves: AwaitEnd): Promise<void> {
  const commands = new Set(commandsOf(tree));
  const signalled = signalJob(job, planAllAtOnce(tree, haste, job.first), haste, awaitSaves);
  await Promise.all([signalled, awaitTidying(job.look, tree, haste, awaitSaves)]);
  // What a handler or trap has started and left, such as a backup, lives on as after Ctrl-C. A restarted worker does not.
  const isRestarted = (row: ProcessFacts): boolean => !row.isFork && commandsOf([row]).some((one) => commands.has(one));
  await terminateAll(() => {
    const now = job.look();
    return branchesLeftOf([...tree, ...now.filter(isRestarted)], now);
  }, GRACE_MS);
}

/** `tree` is what is to end, as it was seen just now. Without a cause, the minute for tidying up is all that it gets. */
export async function stopTree(job: Stopped, tree: ProcessFacts[], cause?: Cause): Promise<void> {
  if (!cause) {
    const calm = { tree, growers: [], mostBytes: Number.POSITIVE_INFINITY, signals: AS_BY_TIMEOUT };
    return endAll(job, tree, calm, awaitExits);
  }
  const growers = cause.at === 'floor' ? cause.gains.fewestIn(tree) : cause.gains.growersIn(tree);
  const haste = { tree, growers, mostBytes: bytesIn(tree), signals: AS_BY_CTRL_C };
  const plan = planFirstStep(tree, haste, cause.at, job.first);
  const awaitSaves = await prepareForJob(haste, cause);
  if (!plan) return endAll(job, tree, haste, awaitSaves);
  const { goesOn, isOutlasted, doomed, signals, tidying, later } = plan;
  job.pauser.resume();
  const held = later.size > 0 && job.mayHold(isOutlasted) ? [...later] : [];
  const holds = held.map(([script, below]) => ({ pauser: new Pauser(() => [script]), below }));
  for (const { pauser } of holds) pauser.pause();
  const signalled = signalJob(job, signals, haste, awaitSaves);
  if (goesOn) return signalled;

  const look = (): ProcessFacts[] => branchesLeftOf(doomed, job.look());
  const rest = { ...haste, mostBytes: bytesIn(doomed) };
  const late = await awaitTidying(look, tidying, rest, awaitSaves, (now) => {
    for (const { pauser, below } of holds) if (among(below, now).length === 0) pauser.resume();
  });
  // A second signal would begin a second save, with no time to end it.
  kill(
    late.filter((row) => !isShell(row) && signals.get(tree.find(({ pid }) => pid === row.pid) ?? row) !== LEFT_TO_FAIL),
  );
  await signalled;
  await Promise.all(holds.map(({ pauser }) => pauser.release()));
  await endAll({ ...job, look }, look(), rest, awaitSaves);
}
