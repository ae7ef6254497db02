import { groupBy, sumOf } from '../core/lists.ts';
import type { ProcessReading } from '../core/snapshot.ts';
import type { ListedProcess } from '../core/verdict.ts';
import { PROTECTED_KINDS } from '../signals/who-may-end-what.ts';
import { isKept } from '../store/light/silences.ts';
import type { Scan } from './scan.ts';

export const memoryOf = (processes: { memoryBytes: number }[]): number =>
  sumOf(processes, ({ memoryBytes }) => memoryBytes);

/** A scan, and what the person has marked with `keep`. */
export type Machine = Scan & { kept: ListedProcess[] };

/** The top of a branch that is to live on. */
export interface Spared {
  process: ProcessReading;
  why: string;
}

export interface Tree {
  /** The root and all below it, but for a host, which is nobody's. */
  whole: ProcessReading[];
  /** Those that hang from the root and were not made to outlive it. The root comes first. */
  members: ProcessReading[];
  spared: Spared[];
}

/** Indexes the table once, and returns how to walk it from any process. */
export function treeWalker({ processes, kept, terminals }: Machine): (root: ProcessReading) => Tree {
  const byPid = new Map(processes.map((one) => [one.pid, one]));

  function descendsFrom(one: ProcessReading, pid: number): boolean {
    const line = new Set([one.ppid]);
    for (const above of line) line.add(byPid.get(above)?.ppid ?? above);
    return line.has(pid);
  }

  function isOrphan(one: ProcessReading): boolean {
    const owner = one.owner === undefined || one.owner === one.pid ? undefined : byPid.get(one.owner);
    // An orphan still hangs from the session that started it, unless that PID is a younger session's by now.
    if (!owner || owner.startedAt > one.startedAt) return false;
    return byPid.get(one.ppid)?.owner !== owner.pid && !descendsFrom(one, owner.pid);
  }

  const orphans = new Set(processes.filter(isOrphan));
  const below = groupBy(processes, (one) => (orphans.has(one) ? one.owner : one.ppid));

  /** As after `setsid`. A client starts every command that way, and a test runner its browser. */
  const hasLeftItsTerminal = ({ pid, ppid, pgid, kind }: ProcessReading): boolean =>
    pgid === pid && !terminals.has(pid) && kind !== 'test' && byPid.get(ppid)?.kind !== 'agent';

  function whySpared(one: ProcessReading, root: ProcessReading): string | undefined {
    // An agent that is still a command of the root ends with it, like any other command.
    if ((PROTECTED_KINDS.has(one.kind) && one.kind !== 'agent') || one.kind === 'app') return one.kind;
    if (one.uid !== root.uid) return "another user's";
    if (isKept(kept, one)) return 'kept';
    const isUnderNohup = (one.detached && !root.detached) || terminals.get(one.pid)?.isUnderNohup;
    return isUnderNohup || orphans.has(one) || hasLeftItsTerminal(one) ? 'detached' : undefined;
  }

  function walk(root: ProcessReading, isWanted: (one: ProcessReading) => boolean): ProcessReading[] {
    const found = new Set([root]);
    for (const { pid } of found) for (const child of below.get(pid) ?? []) if (isWanted(child)) found.add(child);
    return [...found];
  }

  return (root) => {
    const members = walk(root, (one) => !one.zombie && !whySpared(one, root));
    const spared = members
      .flatMap(({ pid }) => below.get(pid) ?? [])
      .flatMap((process) => {
        const why = !process.zombie && whySpared(process, root);
        return why ? { process, why } : [];
      });
    return { whole: walk(root, ({ kind }) => kind !== 'host'), members, spared };
  };
}
