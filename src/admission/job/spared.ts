// What a stop leaves running: what closing a session would spare. Of that, only a detached branch can go, if it is what grows.

import { tryLook } from '../../core/errors.ts';
import type { ProcessKind } from '../../core/kinds.ts';
import { lostFrom } from '../../core/lists.ts';
import type { ProcessReading } from '../../core/snapshot.ts';
import type { ListedProcess } from '../../core/verdict.ts';
import { instanceIdOf, isKept, type ProcessFacts } from '../../process/facts.ts';
import { hasBackgroundMark, isInBackgroundUnderNohup, isUnderNohup } from '../../process/nohup.ts';
import { Pipes } from '../../process/pipes.ts';
import { processTable } from '../../process/table.ts';
import { ProcessTree } from '../../process/tree.ts';
import { findProgram, isFilter } from '../../programs/catalogue.ts';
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
const STEP = { background: 'in the background', other: 'another step', fork: 'its worker, unless idle' };

export const isForkOfGrower = ({ why }: Spared): boolean => why === STEP.fork;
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

const pidsOf = (branches: Spared[]): number[] => branches.map(({ process }) => process.pid);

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
  const pipes = new Pipes(rest);
  const tops = [
    ...untouchable,
    ...findHiddenNohup(tree, group, pipes.ends),
    ...rest.filter(({ pid }) => isInBackgroundUnderNohup(pid)),
  ];
  const readers = pipes.readersOf(new ProcessTree(rest).withDescendants(tops));
  return { untouchable, spared: new Set([...tops, ...readers].map(({ instanceId }) => instanceId)) };
}

/** What fails when a grower goes: that, what waits for it, and their pipelines. */
function failingWith(
  grower: ProcessFacts,
  family: ProcessTree<ProcessFacts>,
  pipes: Pipes<ProcessFacts>,
): ProcessFacts[] {
  const lineOf = (row: ProcessFacts): ProcessFacts[] => [row, ...family.ancestorsOf(row)];
  return [grower, ...pipes.writersCutOff([grower]), ...pipes.readersOf(lineOf(grower))].flatMap(lineOf);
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

/** Gathers the branches that are to live on, one reason after another. */
class Sparer {
  readonly spared: Spared[] = [];
  private readonly tree: ProcessFacts[];
  private readonly processes: ProcessReading[];
  private readonly family: ProcessTree<ProcessReading>;
  private readonly pipes: Pipes<ProcessFacts>;

  constructor(
    private readonly living: ProcessFacts[],
    private readonly first: ProcessFacts,
    private readonly growth?: Growth,
  ) {
    this.tree = living.includes(first) ? living : [first, ...living];
    this.processes = readingsOf(this.tree, first);
    this.family = new ProcessTree(this.processes);
    this.pipes = new Pipes(living);
  }

  shareOfGrowth(branches: Spared[]): number {
    return this.growth?.gains.shareOf(pidsOf(branches)) ?? 0;
  }

  /** What closing a session would spare, but for a detached branch that is what grows. */
  spareBranches(group: JobGroup, kept: ListedProcess[]): void {
    const { tree, first, spared } = this;
    const branches = this.branches(kept);
    const untouchable = branches.filter(({ why }) => why !== 'detached');
    const inDoubt = isUnderNohup(first.pid) ? [] : findHiddenNohup(tree, group, this.pipes.ends);
    // Those in doubt come last, so that they do not cost the others their place.
    const detached = [
      ...lostFrom(branches, untouchable),
      ...inDoubt.map((row) => this.branch(row, 'possibly under nohup')),
    ];
    spared.push(...untouchable);
    for (const branch of detached)
      if (this.shareOfGrowth([...spared, branch]) - this.shareOfGrowth(untouchable) < INNOCENT_SHARE) this.add(branch);
    // Steady work swings too, as its processes come and go. So at the floor it must also outweigh the rest.
    const allBytes = bytesBelow(tree, pidsOf([...untouchable, ...detached]));
    const isOutweighed = allBytes - bytesBelow(tree, pidsOf(spared)) <= bytesIn(tree) - allBytes;
    if (isOutweighed && this.growth?.at !== 'line') for (const branch of detached) this.add(branch);
  }

  /** Without its readers, what is spared would die of the broken pipe. */
  spareReaders(mayStay: (row: ProcessFacts) => boolean): void {
    for (const row of this.pipes.readersOf(this.staying()).filter(mayStay))
      this.add(this.branch(row, 'reads its output'));
  }

  /** At the floor nobody has chosen to end more than the kernel would. */
  spareSteps({ gains, isAgain }: Growth): void {
    const { living, first } = this;
    const family = new ProcessTree(living);
    const growers = gains.fewestIn(withoutBranches(living, instancesOf(this.spared)));
    const failing = growers.flatMap((grower) => failingWith(grower, family, this.pipes));
    const steps = stepsBeside(failing, living, first);
    // Where many small processes grow, none stands out.
    if (growers.length === 0 && gains.shareOf(steps.map(({ pid }) => pid)) >= INNOCENT_SHARE) return;
    for (const row of steps) this.add(this.branch(row, hasBackgroundMark(row.pid) ? STEP.background : STEP.other));
    const children = family.withDescendants(growers).filter((row) => failing.includes(family.parentOf(row) ?? row));
    for (const row of lostFrom(children, failing))
      if (!findProgram(row.name)?.isPassive) this.add(this.branch(row, row.isFork ? STEP.fork : STEP.other));
    // A filter still holds finished output.
    for (const grower of growers) {
      const readers = this.pipes.readersOf([grower, ...family.ancestorsOf(grower)]);
      if (readers.every((row) => isFilter(row.name) && !growers.includes(row)))
        for (const row of readers) this.add(this.branch(row, STEP.other));
    }
    // One that also reads from what fails would take a part for the whole, unless it only passes that on.
    this.spareReaders((row) => !failing.includes(row) || (!growers.includes(row) && isFilter(row.name)));
    // A script fails for its orphan, once. A program does not even hear of it.
    const isOrphan = growers.length > 0 && !family.withDescendants([first]).some((row) => growers.includes(row));
    if (isOrphan && living.includes(first) && (isAgain || !isShell(first)))
      this.spared.push(this.branch(first, 'does not wait for it'));
  }

  /** Those that grow least come first. A detached one that must go may still have one inside it that need not. */
  private branches(kept: ListedProcess[]): Spared[] {
    const unmarked = { ignoresHangup: false, isUnderNohup: false, mayBeUnderNohup: false };
    const terminals = new Map(
      this.tree.flatMap(({ pid, terminal: path }) => (path ? [[pid, { path, ...unmarked }]] : [])),
    );
    const walk = treeWalker({ processes: this.processes, terminals, kept });
    const below = (top: ProcessReading): Spared[] =>
      walk(top)
        .spared.toSorted((a, b) => this.shareOfGrowth([a]) - this.shareOfGrowth([b]))
        .flatMap((branch) => (branch.why === 'detached' ? [branch, ...below(branch.process)] : branch));
    return below(this.family.get(this.first.pid) as ProcessReading);
  }

  private branch({ pid }: ProcessFacts, why: string): Spared {
    return { process: this.family.get(pid) as ProcessReading, why };
  }

  private staying(): ProcessReading[] {
    return this.family.withDescendants(this.spared.map(({ process }) => process));
  }

  private add(branch: Spared): void {
    if (branch.process.pid !== this.first.pid && !this.staying().includes(branch.process)) this.spared.push(branch);
  }
}

/** `first` may have ended. `growth` is left out for a stop that is not about memory. */
export function findSparing(
  living: ProcessFacts[],
  first: ProcessFacts,
  group: JobGroup,
  kept: ListedProcess[],
  growth?: Growth,
): Sparing {
  const sparer = new Sparer(living, first, growth);
  sparer.spareBranches(group, kept);
  sparer.spareReaders(({ pid }) => (growth?.gains.shareOf([pid]) ?? 0) < INNOCENT_SHARE);
  const holdsCause = sparer.shareOfGrowth(sparer.spared) > 1 - INNOCENT_SHARE;
  if (growth?.at === 'floor' && !holdsCause) sparer.spareSteps(growth);
  return { spared: sparer.spared, holdsCause };
}
