// Walks up and down a process table. Pure. PIDs that are reused between two reads can close a ring, which ends a walk.
import { groupBy, sumOf } from '../core/lists.ts';
import type { ProcessFacts } from './facts.ts';

/** The item, and then its ancestors, nearest first. */
export function walkUp<Item>(start: Item, parentOf: (item: Item) => Item | undefined): Item[] {
  const seen = new Set([start]);
  // The loop also visits what is added during it, and ends when nothing new is.
  for (const item of seen) seen.add(parentOf(item) ?? item);
  return [...seen];
}

export interface TreeRow {
  pid: number;
  ppid: number;
  startedAt?: number;
}

/** A process that is younger than its "child" has only taken over the parent's PID. */
export const canBeParent = (parent: TreeRow, child: TreeRow): boolean =>
  parent !== child && (parent.startedAt ?? 0) <= (child.startedAt ?? Number.POSITIVE_INFINITY);

export class ProcessTree<Row extends TreeRow> {
  private readonly byPid: Map<number, Row>;
  private readonly byParent: Map<Row | undefined, Row[]>;

  constructor(readonly rows: readonly Row[]) {
    this.byPid = new Map(rows.map((row) => [row.pid, row]));
    this.byParent = groupBy(rows, (row) => this.parentOf(row));
  }

  get(pid: number): Row | undefined {
    return this.byPid.get(pid);
  }

  parentOf(row: Row): Row | undefined {
    const parent = this.byPid.get(row.ppid);
    return parent && canBeParent(parent, row) ? parent : undefined;
  }

  childrenOf(row: Row): Row[] {
    return this.byParent.get(row) ?? [];
  }

  /** Nearest first. */
  ancestorsOf(row: Row): Row[] {
    return walkUp(row, (each) => this.parentOf(each)).slice(1);
  }

  parentsFirst(rows: Row[]): Row[] {
    const depths = new Map(rows.map((row) => [row, this.ancestorsOf(row).length]));
    return rows.toSorted((a, b) => (depths.get(a) as number) - (depths.get(b) as number));
  }

  /** Parents come before their children. A row that `enters` refuses is left out, with all below it. */
  withDescendants(roots: Row[], enters: (row: Row) => boolean = () => true): Row[] {
    const found = new Set(roots);
    for (const parent of found) for (const child of this.childrenOf(parent)) if (enters(child)) found.add(child);
    return [...found];
  }
}

/**
 * The least that these can hold, for a size that decides a stop where sharing cannot be measured: a program and its forks
 * may all have the same pages, and count as their largest.
 */
export function sumWithoutForks(rows: ProcessFacts[]): number {
  const tree = new ProcessTree(rows);
  const programs = groupBy(rows, (row) =>
    walkUp(row, (each) => (each.isFork ? tree.parentOf(each) : undefined)).at(-1),
  );
  return sumOf(programs.values(), (forks) => Math.max(...forks.map((row) => row.memoryBytes)));
}

/** What a process adds to its parent, to tell which of them grows. The least would not show a pool whose forks all grow. */
export function addedBytes(row: ProcessFacts, tree: ProcessTree<ProcessFacts>): number {
  const inheritedBytes = (row.isFork && tree.parentOf(row)?.memoryBytes) || 0;
  return Math.max(0, row.memoryBytes - inheritedBytes);
}

export const memoryOf = (processes: { memoryBytes: number }[]): number =>
  sumOf(processes, ({ memoryBytes }) => memoryBytes);
