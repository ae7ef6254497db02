// Which signal each process of a job gets when the job is stopped.

import { once } from '../../core/once.ts';
import type { ProcessFacts } from '../../process/facts.ts';
import { Pipes } from '../../process/pipes.ts';
import { mayCatchSignal, tryListPipeEnds } from '../../process/table.ts';
import { ProcessTree } from '../../process/tree.ts';
import { among } from './membership.ts';
import {
  AS_BY_CTRL_C,
  endsWithChild,
  type Failing,
  isInteractive,
  isLauncher,
  isLeftToFinish,
  isShell,
  isTidyTool,
  LEFT_TO_FAIL,
  signalAboveFailure,
  signalForProgram,
  signalForTrap,
  TIDY_TOOL_SIGNAL,
  tidiesOnTerm,
} from './programs.ts';
import type { Limit } from './spared.ts';

/** In the order in which they are sent. */
export type Signals = Map<ProcessFacts, NodeJS.Signals>;

/** Only what grows is in a hurry. All else has its time to tidy up, unless the job grows back to `mostBytes`. */
export interface Haste {
  /** The job as the stop began. */
  tree: ProcessFacts[];
  growers: ProcessFacts[];
  mostBytes: number;
  /** What asks the others to end. */
  signals: NodeJS.Signals[];
}

/** The signal on which it tidies up as it ends. One that `mustFail` is not given the chance to exit with 0 for nothing. */
function signalToTidy(row: ProcessFacts, mustFail: boolean, ended: Failing, haste: Haste): NodeJS.Signals | undefined {
  // It would pass its signal on, and a second one would interrupt the tidying.
  if (!mustFail && endsWithChild(row, haste.tree)) return LEFT_TO_FAIL;
  const isCutShort = haste.growers.includes(row) || (mustFail && isLauncher(row));
  if (!isCutShort && isLeftToFinish(row, haste.tree, haste.signals[0])) return LEFT_TO_FAIL;
  return signalForTrap(row, mustFail, ended) ?? (isCutShort ? undefined : signalForProgram(row, haste.signals));
}

const signalToDie = (mustFail: boolean): NodeJS.Signals => (mustFail ? 'SIGKILL' : 'SIGTERM');

/** Where nothing is left to see a step fail. `first` is the instance id of the process whose status the caller reads. */
export function planAllAtOnce(tree: ProcessFacts[], haste: Haste, first?: string): Signals {
  const ended = { rows: tree, pipes: once(tryListPipeEnds) };
  const signals: Signals = new Map(
    tree.map((row) => {
      const isFirst = row.instanceId === first;
      return [row, signalToTidy(row, isFirst, ended, haste) ?? signalToDie(isFirst)];
    }),
  );
  // Without its `tee`, a save would die at its first line of progress.
  const { savers } = findSavers(signals, haste);
  const readers = savers.length > 0 ? new Pipes(tree).readersOf(savers) : [];
  for (const row of readers) if (row.name === 'tee' && row.instanceId !== first) signals.set(row, LEFT_TO_FAIL);
  return signals;
}

/** The programs that may save on their TERM, and those above them that would tidy up or die without waiting for that. */
export function findSavers(
  signals: Signals,
  { tree, growers, signals: asked }: Haste,
): Record<'savers' | 'waiting', ProcessFacts[]> {
  const family = new ProcessTree(tree);
  const savers = (asked === AS_BY_CTRL_C ? growers : tree).filter(
    (row) => signals.get(row) === 'SIGTERM' && !isShell(row) && mayCatchSignal(row.pid, 'SIGTERM'),
  );
  const waiting = [...new Set(savers.flatMap((row) => family.ancestorsOf(row)))].filter((row) => {
    const signal = signals.get(row) ?? LEFT_TO_FAIL;
    return signal === 'SIGKILL' || (signal !== LEFT_TO_FAIL && isShell(row) && tidiesOnTerm(row));
  });
  return { savers, waiting };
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
  if (isShell(row) && isInteractive(row)) return mayGoOn ? LEFT_TO_FAIL : 'SIGHUP';
  if (isShell(row)) return signalAboveFailure(row, failing, { mayGoOn, isAboveTidying });
  // On a signal make removes its targets, even one that held earlier work.
  if (isTidyTool(row)) return mayGoOn ? LEFT_TO_FAIL : TIDY_TOOL_SIGNAL;
  // A launcher waits for the tidying below it, so that its caller does too.
  if (mayGoOn || (isAboveTidying && endsWithChild(row, failing.rows))) return LEFT_TO_FAIL;
  return isLauncher(row) ? undefined : signalForProgram(row, AS_BY_CTRL_C);
}

/** The signals that end the growers and fail the job, and who is then waited for. Nothing if nobody would tidy up. */
export function planFirstStep(tree: ProcessFacts[], haste: Haste, at: Limit, first?: string) {
  const family = new ProcessTree(tree);
  const hogs = family.withDescendants(haste.growers);
  const ancestors = new Set(hogs.flatMap((hog) => family.ancestorsOf(hog)));
  const above = tree.filter((row) => ancestors.has(row) && !hogs.includes(row));
  if (above.length === 0) return undefined;
  const pipes = new Pipes(tree);
  // A reader would take the end of its input for the whole of it.
  const readers = pipes.readersCutOff(hogs);
  const signals: Signals = new Map();
  const tidying: ProcessFacts[] = [];
  /** Scripts whose trap must come after the tidying below them. */
  const later = new Map<ProcessFacts, ProcessFacts[]>();
  const rows = [...above, ...readers, ...hogs];
  for (const row of above.toReversed()) {
    const below = tidying.filter((one) => family.ancestorsOf(one).includes(row));
    const own = signalAbove(row, { rows, pipes: pipes.ends }, below.length > 0, at);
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
  const ordered: Signals = new Map(order.map((row) => [row, signals.get(row) as NodeJS.Signals]));
  return { goesOn, isOutlasted, doomed, signals: ordered, tidying: among(tidying, doomed), later };
}
