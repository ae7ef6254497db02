import { isKept } from '../../host/silences.ts';
import { sumOf } from '../../model/lists.ts';
import type { ProcessKind, ProcessReading } from '../../model/snapshot.ts';
import type { ListedProcess } from '../../model/verdict.ts';

/** Strangers can live below these, or the person may be using them. */
const NEVER_ENDED: ProcessKind[] = ['terminal', 'editor', 'browser', 'vm', 'app', 'system', 'host'];

export const memoryOf = (processes: { memoryBytes: number }[]): number =>
  sumOf(processes, ({ memoryBytes }) => memoryBytes);

export interface Tree {
  /** The root and all below it. */
  whole: ProcessReading[];
  /** Those that end with the root, which comes first. */
  members: ProcessReading[];
  /** The top of each branch that is left out. */
  spared: ProcessReading[];
}

/** Indexes the table once, and returns how to walk it from any process. `sharedPids` are in nobody's tree. */
export function treeWalker(
  processes: ProcessReading[],
  kept: ListedProcess[] = [],
  sharedPids: number[] = [],
): (root: ProcessReading) => Tree {
  const byPid = new Map(processes.map((one) => [one.pid, one]));
  const below = new Map<number, ProcessReading[]>();
  const detached = new Set<ProcessReading>();

  function descendsFrom(one: ProcessReading, pid: number): boolean {
    const line = new Set([one.ppid]);
    for (const above of line) line.add(byPid.get(above)?.ppid ?? above);
    return line.has(pid);
  }

  for (const one of processes.filter(({ pid }) => !sharedPids.includes(pid))) {
    const owner = one.owner === undefined || one.owner === one.pid ? undefined : byPid.get(one.owner);
    // An orphan still hangs from the session that started it, unless that PID is a younger session's by now.
    const isOwned = owner && owner.startedAt <= one.startedAt;
    const isOrphan = isOwned && byPid.get(one.ppid)?.owner !== owner.pid && !descendsFrom(one, owner.pid);
    if (isOrphan) detached.add(one);
    const above = isOrphan ? owner.pid : one.ppid;
    below
      .set(above, below.get(above) ?? [])
      .get(above)
      ?.push(one);
  }

  const isSpared = (one: ProcessReading, root: ProcessReading): boolean =>
    NEVER_ENDED.includes(one.kind) ||
    one.uid !== root.uid ||
    isKept(kept, one) ||
    (detached.has(one) && (one.kind === 'server' || one.kind === 'model' || one.kind === 'agent'));

  function walk(root: ProcessReading, isWanted: (one: ProcessReading) => boolean): ProcessReading[] {
    const found = new Set([root]);
    for (const { pid } of found) for (const child of below.get(pid) ?? []) if (isWanted(child)) found.add(child);
    return [...found];
  }

  return (root) => {
    const members = walk(root, (one) => !one.zombie && !isSpared(one, root));
    const children = members.flatMap(({ pid }) => below.get(pid) ?? []);
    const spared = children.filter((one) => !one.zombie && isSpared(one, root));
    return { whole: walk(root, () => true), members, spared };
  };
}
