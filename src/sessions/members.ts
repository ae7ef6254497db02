// A session's processes: all that count towards its memory, those that go when it is closed, and those that are spared.

import type { ProcessReading } from '../core/snapshot.ts';
import type { ListedProcess } from '../core/verdict.ts';
import { isKept } from '../process/facts.ts';
import { canBeParent, ProcessTree } from '../process/tree.ts';
import { isDetachedFrom, type Terminal } from './ownership/detached.ts';
import { isSharedKind } from './ownership/tracked-process.ts';

export interface TreeSource {
  processes: ProcessReading[];
  /** By PID, for each process that has a controlling terminal. */
  terminals: Map<number, Terminal>;
  /** What the person has marked with `keep`. */
  kept: ListedProcess[];
}

/** The top of a branch that is to live on. */
export interface Spared {
  process: ProcessReading;
  why: string;
  /** The rest of the branch. */
  below?: ProcessReading[];
}

export interface SessionTree {
  /** The root and all below it, but for a host, which is nobody's. */
  whole: ProcessReading[];
  /** Those that hang from the root and were not made to outlive it. The root comes first. */
  members: ProcessReading[];
  spared: Spared[];
}

export const branchesOf = (spared: Spared[]): ProcessReading[] =>
  spared.flatMap(({ process, below = [] }) => [process, ...below]);

/** Indexes the table once, and returns how to walk it from any process. */
export function treeWalker({ processes, kept, terminals }: TreeSource): (root: ProcessReading) => SessionTree {
  const byAncestry = new ProcessTree(processes);

  function isOrphan(one: ProcessReading): boolean {
    const owner = one.owner === undefined ? undefined : byAncestry.get(one.owner);
    if (!owner || !canBeParent(owner, one)) return false;
    return byAncestry.get(one.ppid)?.owner !== owner.pid && !byAncestry.ancestorsOf(one).includes(owner);
  }

  // An orphan is hung back under the session that started it.
  const orphans = new Set(processes.filter(isOrphan));
  const byOwnership = new ProcessTree(
    processes.map((one) => ({ pid: one.pid, ppid: (orphans.has(one) && one.owner) || one.ppid, one })),
  );

  function walk({ pid }: ProcessReading, enters: (one: ProcessReading) => boolean): ProcessReading[] {
    const top = byOwnership.get(pid);
    return byOwnership.withDescendants(top ? [top] : [], ({ one }) => enters(one)).map(({ one }) => one);
  }

  function whySpared(one: ProcessReading, root: ProcessReading): string | undefined {
    // An agent that is still a command of the root ends with it, like any other command.
    if (isSharedKind(one.kind)) return one.kind;
    if (one.uid !== root.uid) return "another user's";
    if (isKept(kept, one)) return 'kept';
    const isDetached = orphans.has(one) || isDetachedFrom(root, one, byAncestry.get(one.ppid), terminals.get(one.pid));
    return isDetached ? 'detached' : undefined;
  }

  return (root) => {
    const spared: Spared[] = [];
    const members = walk(root, (process) => {
      const why = !process.zombie && process !== root && whySpared(process, root);
      if (why) spared.push({ process, why, below: walk(process, ({ zombie }) => !zombie).slice(1) });
      return !process.zombie && !why;
    });
    return { whole: walk(root, ({ kind }) => kind !== 'host'), members, spared };
  };
}
