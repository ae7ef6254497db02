import { shortHash } from './hash.ts';
import { MINUTE_MS } from './units.ts';

/**
 * Names a session, which is one conversation. Most have a process to themselves. A host is a client's server that holds
 * several, and then `pid` is the host's and `thread` tells them apart.
 */
export interface SessionRef {
  pid: number;
  /** A hash of the conversation's id. */
  thread?: string;
}

/** A session's id is kept only as this hash. */
export const tokenOf = (id: string): string => shortHash(id) + shortHash(`${id.length}${id}`);

export const isSameSession = (a: SessionRef, b: SessionRef): boolean => a.pid === b.pid && a.thread === b.thread;

/** How a session runs: with a person there to ask, or without. */
export type Conduct = 'interactive' | 'autonomous';

/** Who runs a command or a hook. */
export interface Caller {
  /** False for a person's own terminal or script. */
  isAgent: boolean;
  conduct: Conduct;
  /** Left out where it cannot be told, as in a sandbox, or under a host that gave no id. Then nothing is its own. */
  session?: SessionRef;
}

/** After a shorter pause, the person may only be reading its answer. */
export const IDLE_AFTER_MS = 10 * MINUTE_MS;

export interface Activity {
  status?: string;
  lastActiveAt?: number;
}

/** `undefined` where that is not known. */
export function idleMsOf({ status, lastActiveAt }: Activity, now: number): number | undefined {
  if (status === 'busy') return 0;
  return lastActiveAt === undefined ? undefined : Math.max(0, now - lastActiveAt);
}

/** One that waits for an answer is in the middle of a turn, however long it has been quiet. */
export const isIdleFor = (session: Activity, idleMs: number, now: number): boolean =>
  (session.status ?? 'idle') === 'idle' && (idleMsOf(session, now) ?? -1) >= idleMs;
