// Stops a job. Like the kernel, it first ends only what grows, so that what waits for that sees a failure and tidies up,
// with the job's other processes still there to help. Only a script that would overlook the failure is ended with it.

import { pollUntil } from '../../core/cadence.ts';
import { once } from '../../core/once.ts';
import { signalAll } from '../../process/end/signal.ts';
import { awaitExits, CONFIRM_MS } from '../../process/end/terminate.ts';
import type { ProcessFacts } from '../../process/facts.ts';
import { Pipes } from '../../process/pipes.ts';
import { tryListPipeEnds } from '../../process/table.ts';
import { ProcessTree } from '../../process/tree.ts';
import { Pauser } from './pauser.ts';
import {
  type Failing,
  isShell,
  isTidyTool,
  LEFT_TO_FAIL,
  signalAboveFailure,
  signalForProgram,
  signalForTrap,
  tidiesOnlyOnInterrupt,
} from './programs.ts';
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
  /** Whether a script may be paused for a while. `isOutlasted`: the first process will live as long. */
  mayHold(isOutlasted: boolean): boolean;
}

interface Cause {
  gains: RecentGains;
  at: Limit;
}

const among = (some: ProcessFacts[], now: ProcessFacts[]): ProcessFacts[] =>
  now.filter((row) => some.some(({ instanceId }) => instanceId === row.instanceId));

const hogsIn = (tree: ProcessFacts[], { gains, at }: Cause): ProcessFacts[] =>
  new ProcessTree(tree).withDescendants(at === 'floor' ? gains.fewestIn(tree) : gains.growersIn(tree));

/** All at once, as by Ctrl-C. On TERM the first process might exit with 0, and pass for a success. */
function endAll(
  { look, first, pauser }: Stopped,
  tree: ProcessFacts[],
  hogs: ProcessFacts[],
  graceMs: number,
): Promise<void> {
  const ended = { rows: tree, pipes: once(tryListPipeEnds) };
  const signals = new Map<number, NodeJS.Signals | undefined>();
  for (const row of tree) {
    const isFirst = row.instanceId === first;
    // A script that is left to fail counts on its step to die.
    const mayTidy = !hogs.includes(row) && signals.get(row.ppid) !== LEFT_TO_FAIL && tidiesOnlyOnInterrupt(row);
    const otherwise = isFirst ? 'SIGKILL' : mayTidy ? 'SIGINT' : undefined;
    signals.set(row.pid, signalForTrap(row, isFirst, ended) ?? otherwise);
  }
  return pauser.end(look, graceMs, [...signals.values()].some(Boolean) ? ({ pid }) => signals.get(pid) : undefined);
}

/** For a process that waits for what grows: the signal on which it tidies up, if it may. */
function signalAbove(
  row: ProcessFacts,
  failing: Failing,
  isAboveTidying: boolean,
  at: Limit,
): NodeJS.Signals | undefined {
  // At the floor it would meet that failure without us. At its caller's line it would not, and may not overlook it.
  const mayGoOn = at === 'floor';
  if (isShell(row)) return signalAboveFailure(row, failing, { mayGoOn, isAboveTidying });
  // Make would pass TERM on to all its steps. On a hang-up it removes its targets too, and lets the other steps finish.
  if (isTidyTool(row)) return 'SIGHUP';
  return mayGoOn ? LEFT_TO_FAIL : signalForProgram(row);
}

/** The signals that end the growers and fail the job, and who is then waited for. Nothing if nobody would tidy up. */
function planFirstStep(tree: ProcessFacts[], hogs: ProcessFacts[], at: Limit, first?: string) {
  const family = new ProcessTree(tree);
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
    const own = signalAbove(row, { rows: [...above, ...readers, ...hogs], pipes: pipes.ends }, below.length > 0, at);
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
  const ended = [...new Set([...leader, ...readers, ...hogs])].filter((row) => !above.includes(row));
  for (const row of ended) {
    // On TERM it might exit with 0.
    const isAwaited = row.instanceId === first || signals.get(family.parentOf(row) ?? row) === LEFT_TO_FAIL;
    const mayTidy = !isAwaited && !hogs.includes(row) && tidiesOnlyOnInterrupt(row);
    const otherwise = isAwaited ? 'SIGKILL' : mayTidy ? 'SIGINT' : 'SIGTERM';
    signals.set(row, signalForTrap(row, isAwaited, { rows: ended, pipes: pipes.ends }) ?? otherwise);
    if (mayTidy) tidying.push(row);
  }
  const order = [...above, ...ended];
  // At the floor, what is left to meet the failure goes on, as after a kill by the kernel, unless a script above it is ended.
  const doomed =
    at === 'floor' ? family.withDescendants(order.filter((row) => signals.get(row) !== LEFT_TO_FAIL)) : tree;
  const goesOn = ![...leader, ...above].some((row) => doomed.includes(row));
  const isOutlasted = leader.some((row) => tidying.includes(row));
  return { goesOn, isOutlasted, order, doomed, signals, tidying: among(tidying, doomed), later };
}

/** `tree` is what is to end, as it was seen just now. */
export async function stopTree(job: Stopped, tree: ProcessFacts[], cause?: Cause): Promise<void> {
  const hogs = cause ? hogsIn(tree, cause) : [];
  const plan = cause && planFirstStep(tree, hogs, cause.at, job.first);
  // Where no process stands out, any may be growing.
  if (!plan) return endAll(job, tree, cause && hogs.length === 0 ? tree : hogs, cause ? GRACE_MS : TIDY_MS);
  const { goesOn, isOutlasted, order, doomed, signals, tidying, later } = plan;
  job.pauser.resume();
  const held = later.size > 0 && job.mayHold(isOutlasted) ? [...later] : [];
  const holds = held.map(([script, below]) => ({ pauser: new Pauser(() => [script]), below }));
  for (const { pauser } of holds) pauser.pause();
  signalAll(order, (row) => signals.get(row) as NodeJS.Signals);
  if (goesOn) {
    signalAll(await awaitExits(hogs, GRACE_MS), 'SIGKILL');
    await awaitExits(hogs, CONFIRM_MS);
    return;
  }

  // What was started in order to tidy up, such as a server that is put back, lives on.
  const look = (): ProcessFacts[] => {
    const rest = job.look();
    return new ProcessTree(rest).withDescendants(among(doomed, rest));
  };
  const killAt = performance.now() + GRACE_MS;
  await pollUntil(TIDY_MS, POLL_MS, () => {
    const now = look();
    const dying = among(hogs, now);
    if (performance.now() >= killAt) signalAll(dying, 'SIGKILL');
    for (const { pauser, below } of holds) if (among(below, now).length === 0) pauser.resume();
    const hasGrownBack = bytesIn(now.filter((row) => !dying.includes(row))) >= bytesIn(doomed);
    return hasGrownBack || among(tidying, now).length === 0;
  });
  await Promise.all(holds.map(({ pauser }) => pauser.release()));
  await endAll({ ...job, look }, look(), [], GRACE_MS);
}
