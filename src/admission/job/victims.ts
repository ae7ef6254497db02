// Which of a job's processes are killed as memory runs out. Pure.

import { largest } from '../../core/lists.ts';
import type { ProcessFacts } from '../../process/facts.ts';
import { memoryOf, ProcessTree } from '../../process/tree.ts';

type Sized = Pick<ProcessFacts, 'pid' | 'ppid' | 'memoryBytes'>;

/**
 * The largest grower, if its end brings room back. Else the kernel's choice, the largest of all once the growers have taken
 * what is left: a short step beside a slow leak always seems to be what grows.
 */
export function chooseVictims<Row extends Sized>(tree: Row[], growers: Row[], floorBytes: number): Row[] {
  const bySize = growers.toSorted((a, b) => b.memoryBytes - a.memoryBytes);
  const victim =
    bySize.find(({ memoryBytes }) => memoryBytes >= floorBytes) ??
    largest(tree, (row) => row.memoryBytes + (growers.includes(row) ? floorBytes : 0));
  if (!victim) return [];
  const victims = [victim];
  for (const row of bySize) if (row !== victim && memoryOf(victims) < floorBytes) victims.push(row);
  // The job may end with a victim, and nobody would then watch the leaking workers that it leaves.
  const workers = new ProcessTree(tree).withDescendants(victims).filter((row) => growers.includes(row));
  return [...new Set([...victims, ...workers])];
}
