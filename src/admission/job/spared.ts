// What a stop leaves running: what closing a session would spare. Of that, only a detached branch can go, if it is what grows.

import { tryLook } from '../../core/errors.ts';
import type { ProcessKind } from '../../core/kinds.ts';
import type { ProcessReading } from '../../core/snapshot.ts';
import type { ListedProcess } from '../../core/verdict.ts';
import { instanceIdOf, isKept, type ProcessFacts } from '../../process/facts.ts';
import { hasBackgroundMark, isInBackgroundUnderNohup, isUnderNohup } from '../../process/nohup.ts';
import { stagesCutOff, stagesFrom } from '../../process/pipes.ts';
import { namedPipesOf, processTable, tryListPipeEnds } from '../../process/table.ts';
import { ProcessTree } from '../../process/tree.ts';
import { findProgram } from '../../programs/catalogue.ts';
import { classify } from '../../programs/classify.ts';
import { mayWaitForJobs } from '../../programs/shell/next-steps.ts';
import { readRunningScript } from '../../programs/shell/running-script.ts';
import { type Spared, treeWalker } from '../../sessions/members.ts';
import { isSharedKind } from '../../sessions/ownership/tracked-process.ts';
import { findHiddenNohup } from './background.ts';
import type { JobGroup } from './membership.ts';
import { isShell, isTimeout, tidiesOnTerm } from './programs.ts';
import { bytesBelow, bytesIn, type RecentGains } from './recent-gains.ts';

/** What explains less of the job's latest growth than this is not why it is stopped. */
const INNOCENT_SHARE = 0.25;

/** Why a step is spared at the floor. Unlike what is kept or detached, it is not meant to outlive its job. */
const STEP = { background: 'in the background', other: 'another step' };

export const isStep = ({ why }: Spared): boolean => Object.values(STEP).includes(why);

function kindsOf(tree: ProcessFacts[]): ProcessKind[] {
  const commands = tryLook(() => processTable.readCommands(tree)) ?? [];
  return tree.map(({ executable }, index) => classify(commands[index] ?? { executable, argv: [] }).kind);
}

/** The job as one tree: an orphan is hung below the first process. */
function readingsOf(tree: ProcessFacts[], first: ProcessFacts): ProcessReading[] {
  const family = new ProcessTree(tree);
  const kinds = kindsOf(tree);
  return tree.map((row, index) => ({
    ...row,
    ppid: row === first || family.parentOf(row) ? row.ppid : first.pid,
    // `timeout` moves to a group of its own, and does not mean to outlive anything.
    pgid: isTimeout(row) ? first.pgid : row.pgid,
    kind: kinds[index] ?? 'other',
    detached: isUnderNohup(row.pid),
  }));
}

/** Those of the job that these write to, as to a `tee`. Without them they would die of the broken pipe. */
function readersOf(writers: { pid: number }[], tree: ProcessFacts[]): ProcessFacts[] {
  const ends = writers.length > 0 ? [...tryListPipeEnds(), ...namedPipesOf(writers, tree)] : [];
  const pids = new Set(writers.flatMap(({ pid }) => stagesFrom(pid, 'downstream', ends)));
  return tree.filter(({ pid }) => pids.has(pid));
}

export const instancesOf = (branches: Spared[]): Set<string> =>
  new Set(branches.map(({ process }) => instanceIdOf(process.identity)));

/** `tops` are instance ids. */
export function withoutBranches(tree: ProcessFacts[], tops: Set<string>): ProcessFacts[] {
  const staying = new ProcessTree(tree).withDescendants(tree.filter(({ instanceId }) => tops.has(instanceId)));
  return tree.filter((row) => !staying.includes(row));
}

/**
 * The tops of what an interrupt spares within the job's process group, with what reads their output. Unlike a stop, it ends
 * a foreground command under `nohup`, as Ctrl-C does.
 */
export function findUninterrupted(tree: ProcessFacts[], group: JobGroup, kept: ListedProcess[]) {
  const rest = tree.filter(({ pid }) => pid !== group.leader?.pid);
  const kinds = kindsOf(rest);
  const untouchable = rest.filter((row, index) => isKept(kept, row) || isSharedKind(kinds[index] ?? 'other'));
  const tops = [
    ...untouchable,
    ...findHiddenNohup(tree, group),
    ...rest.filter(({ pid }) => isInBackgroundUnderNohup(pid)),
  ];
  const readers = readersOf(new ProcessTree(rest).withDescendants(tops), rest);
  return { untouchable, spared: new Set([...tops, ...readers].map(({ instanceId }) => instanceId)) };
}

/** What fails when a grower goes: that, what waits for it, and their pipelines. */
function failingWith(grower: ProcessFacts, tree: ProcessFacts[]): ProcessFacts[] {
  const family = new ProcessTree(tree);
  const line = [grower, ...family.ancestorsOf(grower)];
  const feeders = stagesCutOff([grower.pid], 'upstream', tryListPipeEnds()).flatMap((pid) => family.get(pid) ?? []);
  return [grower, ...feeders, ...readersOf(line, tree)].flatMap((row) => [row, ...family.ancestorsOf(row)]);
}

/**
 * The steps that the kernel would leave running beside what fails: the others of a script that fails, those in the
 * background of any script, and orphans.
 */
function stepsBeside(failing: ProcessFacts[], tree: ProcessFacts[], first: ProcessFacts): ProcessFacts[] {
  const family = new ProcessTree(tree);
  const isMarked = ({ pid }: ProcessFacts): boolean => hasBackgroundMark(pid);
  // A step in the foreground must not go on after the trap. Node, and a Mac, do not show which step that is.
  const mayOutlastTrap = (script: ProcessFacts): boolean =>
    tidiesOnTerm(script) && (failing.some(isMarked) || !mayWaitForJobs(readRunningScript(script.pid).text));
  return tree.filter((row) => {
    if (row === first || failing.includes(row)) return false;
    const parent = family.parentOf(row);
    if (!parent || !isShell(parent)) return !parent;
    if (isMarked(row) && !isMarked(parent)) return true;
    return (parent === first || failing.includes(parent)) && !mayOutlastTrap(parent);
  });
}

export interface Sparing {
  /** The tops of the branches that are to live on. */
  spared: Spared[];
  /** They are what grows, so that a stop would end the rest for nothing. */
  holdsCause: boolean;
}

/** The size that the job's caller allows, or the floor of the machine's memory. */
export type Limit = 'line' | 'floor';

interface Growth {
  gains: RecentGains;
  at: Limit;
  /** The job has had a stop at the floor before. */
  isAgain: boolean;
}

/**
 * `first` may have ended. `growth` is left out for a stop that is not about memory, which so has no cause among the
 * processes.
 */
export function findSparing(
  living: ProcessFacts[],
  first: ProcessFacts,
  group: JobGroup,
  kept: ListedProcess[],
  growth?: Growth,
): Sparing {
  const tree = living.includes(first) ? living : [first, ...living];
  const processes = readingsOf(tree, first);
  const family = new ProcessTree(processes);
  const unmarked = { ignoresHangup: false, isUnderNohup: false, mayBeUnderNohup: false };
  const terminals = new Map(tree.flatMap(({ pid, terminal: path }) => (path ? [[pid, { path, ...unmarked }]] : [])));
  const walk = treeWalker({ processes, terminals, kept });
  const shareOfGrowth = (branches: Spared[]): number =>
    growth?.gains.shareOf(branches.map(({ process }) => process.pid)) ?? 0;
  // A branch that must go may still have one inside it that need not.
  const branchesBelow = (top: ProcessReading): Spared[] =>
    walk(top)
      .spared.toSorted((a, b) => shareOfGrowth([a]) - shareOfGrowth([b]))
      .flatMap((branch) => (branch.why === 'detached' ? [branch, ...branchesBelow(branch.process)] : branch));
  const readingOf = ({ pid }: ProcessFacts): ProcessReading => family.get(pid) as ProcessReading;
  const inDoubt = isUnderNohup(first.pid) ? [] : findHiddenNohup(tree, group);
  const branches = branchesBelow(readingOf(first));
  const untouchable = branches.filter(({ why }) => why !== 'detached');
  // Those in doubt come last, so that they do not cost the others their place.
  const detached = [
    ...branches.filter(({ why }) => why === 'detached'),
    ...inDoubt.map((row) => ({ process: readingOf(row), why: 'possibly under nohup' })),
  ];

  const spared = [...untouchable];
  const staying = (): ProcessReading[] => family.withDescendants(spared.map(({ process }) => process));
  const isInside = (branch: Spared): boolean => staying().includes(branch.process);
  for (const branch of detached) {
    if (!isInside(branch) && shareOfGrowth([...spared, branch]) - shareOfGrowth(untouchable) < INNOCENT_SHARE)
      spared.push(branch);
  }
  // Steady work swings too, as its processes come and go. So at the floor it must also outweigh the rest.
  const bytesOf = (some: Spared[]): number =>
    bytesBelow(
      tree,
      some.map(({ process }) => process.pid),
    );
  const all = [...untouchable, ...detached];
  const isOutweighed = bytesOf(all) - bytesOf(spared) <= bytesIn(tree) - bytesOf(all);
  if (isOutweighed && growth?.at !== 'line') for (const branch of detached) if (!isInside(branch)) spared.push(branch);
  const spare = (row: ProcessFacts, why: string): void => {
    const branch = { process: readingOf(row), why };
    if (row !== first && !isInside(branch)) spared.push(branch);
  };
  for (const row of readersOf(staying(), living))
    if ((growth?.gains.shareOf([row.pid]) ?? 0) < INNOCENT_SHARE) spare(row, 'reads its output');
  const holdsCause = shareOfGrowth(spared) > 1 - INNOCENT_SHARE;
  if (growth?.at !== 'floor' || holdsCause) return { spared, holdsCause };

  // At the floor nobody has chosen to end more than the kernel would.
  const growers = growth.gains.fewestIn(withoutBranches(living, instancesOf(spared)));
  const failing = growers.flatMap((grower) => failingWith(grower, living));
  const steps = stepsBeside(failing, living, first);
  // Where many small processes grow, none stands out.
  if (growers.length === 0 && growth.gains.shareOf(steps.map(({ pid }) => pid)) >= INNOCENT_SHARE)
    return { spared, holdsCause };
  for (const row of steps) spare(row, hasBackgroundMark(row.pid) ? STEP.background : STEP.other);
  // One that also reads from what fails would take a part for the whole, unless it only passes that on.
  for (const row of readersOf(staying(), living))
    if (!failing.includes(row) || (!growers.includes(row) && findProgram(row.name)?.isPassive))
      spare(row, 'reads its output');
  // A script fails for its orphan, once. A program does not even hear of it.
  const belowFirst = new ProcessTree(living).withDescendants([first]);
  const isOrphan = growers.length > 0 && !growers.some((row) => belowFirst.includes(row));
  if (isOrphan && tree === living && (growth.isAgain || !isShell(first)))
    spared.push({ process: readingOf(first), why: 'does not wait for it' });
  return { spared, holdsCause };
}
