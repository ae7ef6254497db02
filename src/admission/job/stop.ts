// Stops a job. Like the kernel, it first ends only what grows, so that what waits for that sees a failure and tidies up,
// with the job's other processes still there to help. Only a script that would overlook the failure is ended with it.

import { pollUntil } from '../../core/cadence.ts';
import { lostFrom } from '../../core/lists.ts';
import { MiB } from '../../core/units.ts';
import { realKernel } from '../../process/end/kernel.ts';
import { prepareForSaves, QUIET_HANDLER_MS } from '../../process/end/saving.ts';
import { signalAll } from '../../process/end/signal.ts';
import { type AwaitEnd, awaitExits, CONFIRM_MS, terminateAll } from '../../process/end/terminate.ts';
import type { ProcessFacts } from '../../process/facts.ts';
import { among, branchesLeftOf } from './membership.ts';
import { Pauser } from './pauser.ts';
import { AS_BY_CTRL_C, AS_BY_TIMEOUT } from './programs.ts';
import { GRACE_MS, TIDY_MS } from './reap.ts';
import { bytesIn, type RecentGains } from './recent-gains.ts';
import type { Limit } from './spared.ts';
import { type Haste, planAllAtOnce, planFirstStep } from './stop-signals.ts';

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

interface Cause {
  gains: RecentGains;
  at: Limit;
  /** The machine has next to no memory left. */
  isRunningOut(): boolean;
}

/** A job that is saving may take this many times its size, as for a copy of its state. */
const SAVING_GROWTH = 2;

/** Call it before the signal. The first grace is the caller's to afford, and any further one must cost the machine nothing. */
function prepareForJob({ look }: Stopped, { tree, mostBytes }: Haste, cause: Cause): Promise<AwaitEnd> {
  return prepareForSaves(tree, {
    quietMs: QUIET_HANDLER_MS,
    isUrgent: ({ hasGrown, hasNewFile }) =>
      hasGrown && (!hasNewFile || cause.isRunningOut() || bytesIn(look()) > SAVING_GROWTH * mostBytes),
  });
}

async function killGrowers(growers: ProcessFacts[], awaitSaves: AwaitEnd): Promise<void> {
  signalAll(await awaitSaves(growers, GRACE_MS, realKernel), 'SIGKILL');
  await awaitExits(growers, CONFIRM_MS);
}

/** Waits for `tidying`, and kills the growers that stay. `onLook` is given what is left each time. */
async function awaitTidying(
  look: Stopped['look'],
  tidying: ProcessFacts[],
  { growers, mostBytes }: Haste,
  awaitSaves: AwaitEnd,
  onLook?: (now: ProcessFacts[]) => void,
): Promise<void> {
  const killing = killGrowers(growers, awaitSaves);
  await pollUntil(TIDY_MS, POLL_MS, () => {
    const now = look();
    onLook?.(now);
    const hasGrownBack = bytesIn(lostFrom(now, among(growers, now))) >= mostBytes + TIDYING_BYTES;
    return hasGrownBack || among([...tidying, ...growers], now).length === 0;
  });
  // Only a save that is under way outlasts that.
  await Promise.all([killing, awaitSaves(among(tidying, look()), LAST_GRACE_MS, realKernel)]);
}

async function endAll(job: Stopped, tree: ProcessFacts[], haste: Haste, awaitSaves: AwaitEnd): Promise<void> {
  const signals = planAllAtOnce(tree, haste, job.first);
  signalAll(tree, (row) => signals.get(row) as NodeJS.Signals);
  job.pauser.resume();
  await awaitTidying(job.look, tree, haste, awaitSaves);
  await terminateAll(job.look, GRACE_MS);
}

/** `tree` is what is to end, as it was seen just now. */
export async function stopTree(job: Stopped, tree: ProcessFacts[], cause?: Cause): Promise<void> {
  if (!cause) {
    const calm = { tree, growers: [], mostBytes: Number.POSITIVE_INFINITY, signals: AS_BY_TIMEOUT };
    return endAll(job, tree, calm, await prepareForSaves(tree));
  }
  const growers = cause.at === 'floor' ? cause.gains.fewestIn(tree) : cause.gains.growersIn(tree);
  const haste = { tree, growers, mostBytes: bytesIn(tree), signals: AS_BY_CTRL_C };
  const plan = planFirstStep(tree, haste, cause.at, job.first);
  const awaitSaves = await prepareForJob(job, haste, cause);
  if (!plan) return endAll(job, tree, haste, awaitSaves);
  const { goesOn, isOutlasted, order, doomed, signals, tidying, later } = plan;
  job.pauser.resume();
  const held = later.size > 0 && job.mayHold(isOutlasted) ? [...later] : [];
  const holds = held.map(([script, below]) => ({ pauser: new Pauser(() => [script]), below }));
  for (const { pauser } of holds) pauser.pause();
  signalAll(order, (row) => signals.get(row) as NodeJS.Signals);
  if (goesOn) return killGrowers(growers, awaitSaves);

  const look = (): ProcessFacts[] => branchesLeftOf(doomed, job.look());
  const rest = { ...haste, mostBytes: bytesIn(doomed) };
  await awaitTidying(look, tidying, rest, awaitSaves, (now) => {
    for (const { pauser, below } of holds) if (among(below, now).length === 0) pauser.resume();
  });
  await Promise.all(holds.map(({ pauser }) => pauser.release()));
  await endAll({ ...job, look }, look(), rest, awaitSaves);
}
