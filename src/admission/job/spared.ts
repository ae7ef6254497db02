// What an emergency stop leaves running: what closing a session would spare, if it is too small to be why the job is stopped.
import { tryLook } from '../../core/errors.ts';
import type { ProcessReading } from '../../core/snapshot.ts';
import type { ListedProcess } from '../../core/verdict.ts';
import type { ProcessFacts } from '../../process/facts.ts';
import { isUnderNohup } from '../../process/nohup.ts';
import { processTable } from '../../process/table.ts';
import { memoryOf, ProcessTree } from '../../process/tree.ts';
import { classify } from '../../programs/classify.ts';
import { type Spared, treeWalker } from '../../sessions/members.ts';
import { findHiddenNohup } from './hidden-nohup.ts';
import type { JobGroup } from './membership.ts';
import { isTimeout } from './programs.ts';

/** All that is spared together holds less than this share of the job. */
const SPARED_SHARE = 0.1;

/** The job as one tree: an orphan is hung below the first process. */
function readingsOf(tree: ProcessFacts[], first: ProcessFacts): ProcessReading[] {
  const family = new ProcessTree(tree);
  const commands = tryLook(() => processTable.readCommands(tree)) ?? [];
  return tree.map((row, index) => ({
    ...row,
    ppid: row === first || family.parentOf(row) ? row.ppid : first.pid,
    // `timeout` moves to a group of its own, and does not mean to outlive anything.
    pgid: isTimeout(row) ? first.pgid : row.pgid,
    kind: classify(commands[index] ?? { executable: row.executable, argv: [] }).kind,
    detached: isUnderNohup(row.pid),
  }));
}

/** The tops of the branches that are to live on. */
export function findSpared(tree: ProcessFacts[], group: JobGroup, kept: ListedProcess[]): Spared[] {
  const first = tree.find(({ instanceId }) => instanceId === group.leader?.instanceId);
  if (!first) return [];
  const processes = readingsOf(tree, first);
  const family = new ProcessTree(processes);
  const unmarked = { ignoresHangup: false, isUnderNohup: false, mayBeUnderNohup: false };
  const terminals = new Map(tree.flatMap(({ pid, terminal: path }) => (path ? [[pid, { path, ...unmarked }]] : [])));
  const walk = treeWalker({ processes, terminals, kept });
  const sizeOf = ({ process }: Spared): number => memoryOf(family.withDescendants([process]));
  // A branch that is too large may still have a small one inside it.
  const branchesBelow = (top: ProcessReading): Spared[] =>
    walk(top)
      .spared.toSorted((a, b) => Number(a.why === 'detached') - Number(b.why === 'detached') || sizeOf(a) - sizeOf(b))
      .flatMap((branch) => [branch, ...branchesBelow(branch.process)]);
  const readingOf = ({ pid }: ProcessFacts): ProcessReading => family.get(pid) as ProcessReading;
  const inDoubt = isUnderNohup(first.pid) ? [] : findHiddenNohup(tree, group);
  // Those in doubt come last, so that they do not cost the others their place.
  const candidates = [
    ...branchesBelow(readingOf(first)),
    ...inDoubt.map((row) => ({ process: readingOf(row), why: 'possibly under nohup' })),
  ];

  const spared: Spared[] = [];
  let staying: ProcessReading[] = [];
  for (const candidate of candidates) {
    const grown = family.withDescendants([...staying, candidate.process]);
    if (grown.length === staying.length || memoryOf(grown) >= SPARED_SHARE * memoryOf(tree)) continue;
    spared.push(candidate);
    staying = grown;
  }
  return spared;
}
