// Stops a job. Like the kernel, it first ends only what grows, so that what waits for that sees a failure and tidies up,
// with the job's other processes still there to help. Only a script that would overlook the failure is ended with it.

import { pollUntil } from '../../core/cadence.ts';
import { lostFrom } from '../../core/lists.ts';
import { once } from '../../core/once.ts';
import { MiB } from '../../core/units.ts';
import { signalAll } from '../../process/end/signal.ts';
import { awaitExits, CONFIRM_MS, terminateAll } from '../../process/end/terminate.ts';
import type { ProcessFacts } from '../../process/facts.ts';
import { Pipes } from '../../process/pipes.ts';
import { tryListPipeEnds } from '../../process/table.ts';
import { ProcessTree } from '../../process/tree.ts';
import { among, branchesLeftOf } from './membership.ts';
import { Pauser } from './pauser.ts';
import {
  AS_BY_CTRL_C,
  AS_BY_TIMEOUT,
  type Failing,
  isInteractive,
  isShell,
  isTidyTool,
  LEFT_TO_FAIL,
  onlyPassesOn,
  outlastsCtrlC,
  signalAboveFailure,
  signalForProgram,
  signalForTrap,
  TIDY_TOOL_SIGNAL,
} from './programs.ts';
import { GRACE_MS, TIDY_MS } from './reap.ts';
import { bytesIn, type RecentGains } from './recent-gains.ts';
import type { Limit } from './spared.ts';

const POLL_MS = 100;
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
}

/** Only what grows is in a hurry. All else has its time to tidy up, unless the job grows back to `mostBytes`. */
interface Haste {
  /** The job as the stop began. */
  tree: ProcessFacts[];
  growers: ProcessFacts[];
  mostBytes: number;
  /** What asks the others to end. */
  signals: NodeJS.Signals[];
}

/** The signal on which it tidies up as it ends. One that `mustFail` is not given the chance to exit with 0 for nothing. */
function signalToTidy(row: ProcessFacts, mustFail: boolean, ended: Failing, haste: Haste): NodeJS.Signals | undefined {
  const isCutShort = haste.growers.includes(row) || (mustFail && onlyPassesOn(row));
  if (!isCutShort && haste.signals === AS_BY_CTRL_C && outlastsCtrlC(row, haste.tree)) return LEFT_TO_FAIL;
  return signalForTrap(row, mustFail, ended) ?? (isCutShort ? undefined : signalForProgram(row, haste.signals));
}

const signalToDie = (mustFail: boolean): NodeJS.Signals => (mustFail ? 'SIGKILL' : 'SIGTERM');

/** Waits for `tidying`, and kills the growers that stay. `onLook` is given what is left each time. */
async function awaitTidying(
  look: Stopped['look'],
  tidying: ProcessFacts[],
  { growers, mostBytes }: Haste,
  onLook?: (now: ProcessFacts[]) => void,
): Promise<void> {
  const killAt = performance.now() + GRACE_MS;
  await pollUntil(TIDY_MS, POLL_MS, () => {
    const now = look();
    const dying = among(growers, now);
    if (performance.now() >= killAt) signalAll(dying, 'SIGKILL');
    onLook?.(now);
    const hasGrownBack = bytesIn(lostFrom(now, dying)) >= mostBytes + TIDYING_BYTES;
    return hasGrownBack || among([...tidying, ...growers], now).length === 0;
  });
}

/** All at once. */
async function endAll({ look, first, pauser }: Stopped, tree: ProcessFacts[], haste: Haste): Promise<void> {
  const ended = { rows: tree, pipes: once(tryListPipeEnds) };
  const signals = new Map(
    tree.map((row) => {
      const isFirst = row.instanceId === first;
      return [row, signalToTidy(row, isFirst, ended, haste) ?? signalToDie(isFirst)];
    }),
  );
  signalAll(tree, (row) => signals.get(row) as NodeJS.Signals);
  pauser.resume();
  await awaitTidying(look, tree, haste);
  await terminateAll(look, GRACE_MS);
}

/** For a process that waits for what grows: the signal on which it tidies up, if it may. */
function signalAbove(
  row: ProcessFacts,
  failing: Failing,
  { isAboveTidying, hasOtherSteps }: { isAboveTidying: boolean; hasOtherSteps: boolean },
  at: Limit,
): NodeJS.Signals | undefined {
  // At the floor it would meet that failure without us. At its caller's line it would not, and may not overlook it.
  const mayGoOn = at === 'floor';
  if (isShell(row) && isInteractive(row)) return mayGoOn ? LEFT_TO_FAIL : 'SIGHUP';
  if (isShell(row)) return signalAboveFailure(row, failing, { mayGoOn, isAboveTidying });
  // On a signal make removes its targets at once, and a step that goes on would leave the rest of one to pass for built.
  if (isTidyTool(row)) return mayGoOn && (isAboveTidying || hasOtherSteps) ? LEFT_TO_FAIL : TIDY_TOOL_SIGNAL;
  if (mayGoOn) return LEFT_TO_FAIL;
  return onlyPassesOn(row) ? undefined : signalForProgram(row, AS_BY_CTRL_C);
}

/** The signals that end the growers and fail the job, and who is then waited for. Nothing if nobody would tidy up. */
function planFirstStep(tree: ProcessFacts[], haste: Haste, at: Limit, first?: string) {
  const family = new ProcessTree(tree);
  const hogs = family.withDescendants(haste.growers);
  const ancestors = new Set(hogs.flatMap((hog) => family.ancestorsOf(hog)));
  const above = tree.filter((row) => ancestors.has(row) && !hogs.includes(row));
  if (above.length === 0) return undefined;
  const pipes = new Pipes(tree);
  // A reader would take the end of its input for the whole of it.
  const readers = pipes.readersCutOff(hogs);
  const signals = new Map<ProcessFacts, NodeJS.Signals>();
  const tidying: ProcessFacts[] = [];
  /** Scripts whose trap must come after the tidying below them. */
  const later = new Map<ProcessFacts, ProcessFacts[]>();
  for (const row of above.toReversed()) {
    const below = tidying.filter((one) => family.ancestorsOf(one).includes(row));
    const rows = [...above, ...readers, ...hogs];
    const hasOtherSteps = family.withDescendants([row]).some((one) => !rows.includes(one) || outlastsCtrlC(one, tree));
    const own = signalAbove(row, { rows, pipes: pipes.ends }, { isAboveTidying: below.length > 0, hasOtherSteps }, at);
    signals.set(row, own ?? 'SIGKILL');
    if (own && own !== LEFT_TO_FAIL && isShell(row) && below.length > 0) later.set(row, below);
    if (own) tidying.push(row);
  }
  if (tidying.length === 0) return undefined;
  for (const row of above.filter((one) => signals.get(one) !== LEFT_TO_FAIL)) {
    const branch = family.withDescendants([row]);
    // A trap may have more to write, so then only a script goes. A subshell does not run its script's trap.
    const mayWrite = branch.some((one) => tidying.includes(one) && !one.isFork);
    readers.push(...pipes.readersCutOff(branch).filter((reader) => !mayWrite || isShell(reader)));
  }
  const leader = tree.filter(({ instanceId }) => instanceId === first);
  const stoppedTools = above.filter((row) => isTidyTool(row) && signals.get(row) !== LEFT_TO_FAIL);
  const theirSteps = family.withDescendants(stoppedTools).filter((row) => !hogs.includes(row));
  const ended = [...new Set([...leader, ...theirSteps, ...readers, ...hogs])].filter((row) => !above.includes(row));
  const isOutlasted = leader.some((row) => tidying.includes(row));
  for (const row of ended) {
    const mustFail = row.instanceId === first || signals.get(family.parentOf(row) ?? row) === LEFT_TO_FAIL;
    const own = signalToTidy(row, mustFail, { rows: ended, pipes: pipes.ends }, haste);
    signals.set(row, own ?? signalToDie(mustFail));
    if (own) tidying.push(row);
  }
  const order = [...above, ...ended];
  // At the floor, what is left to meet the failure goes on, as after a kill by the kernel, unless a script above it is ended.
  const doomed =
    at === 'floor' ? family.withDescendants(order.filter((row) => signals.get(row) !== LEFT_TO_FAIL)) : tree;
  const goesOn = ![...leader, ...above].some((row) => doomed.includes(row));
  return { goesOn, isOutlasted, order, doomed, signals, tidying: among(tidying, doomed), later };
}

/** `tree` is what is to end, as it was seen just now. */
export async function stopTree(job: Stopped, tree: ProcessFacts[], cause?: Cause): Promise<void> {
  if (!cause)
    return endAll(job, tree, { tree, growers: [], mostBytes: Number.POSITIVE_INFINITY, signals: AS_BY_TIMEOUT });
  const growers = cause.at === 'floor' ? cause.gains.fewestIn(tree) : cause.gains.growersIn(tree);
  const haste = { tree, growers, mostBytes: bytesIn(tree), signals: AS_BY_CTRL_C };
  const plan = planFirstStep(tree, haste, cause.at, job.first);
  if (!plan) return endAll(job, tree, haste);
  const { goesOn, isOutlasted, order, doomed, signals, tidying, later } = plan;
  job.pauser.resume();
  const held = later.size > 0 && job.mayHold(isOutlasted) ? [...later] : [];
  const holds = held.map(([script, below]) => ({ pauser: new Pauser(() => [script]), below }));
  for (const { pauser } of holds) pauser.pause();
  signalAll(order, (row) => signals.get(row) as NodeJS.Signals);
  if (goesOn) {
    signalAll(await awaitExits(growers, GRACE_MS), 'SIGKILL');
    await awaitExits(growers, CONFIRM_MS);
    return;
  }

  const look = (): ProcessFacts[] => branchesLeftOf(doomed, job.look());
  const rest = { ...haste, mostBytes: bytesIn(doomed) };
  await awaitTidying(look, tidying, rest, (now) => {
    for (const { pauser, below } of holds) if (among(below, now).length === 0) pauser.resume();
  });
  await Promise.all(holds.map(({ pauser }) => pauser.release()));
  await endAll({ ...job, look }, look(), rest);
}
