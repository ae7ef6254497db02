// Who may end what. The verdict, the hooks' wording, `--kill`, `sessions close`, the supervisor and protect all ask here.
// Each process has a standing, which is its row in `PERMISSIONS`. Whoever asks is the column.
// No one may end a session itself. Closing one, as leaving it would, is for sessions/close to allow.

import { isKill } from '../core/fix.ts';
import type { ProcessKind } from '../core/kinds.ts';
import { type Caller, isSameSession } from '../core/session.ts';
import type { Machine } from '../core/snapshot.ts';
import { type Culprit, hasLivingOwner, type ListedProcess } from '../core/verdict.ts';
import { isCheapToRedo } from '../programs/catalogue.ts';
import { findDisposable } from './disposable.ts';
import { type Standing, type WatchedProcess, withAncestors } from './observation.ts';

/** `owner` is the agent whose session started it. `interactive` and `autonomous` are other agents. */
type Party = 'owner' | 'interactive' | 'autonomous' | 'person';
type Permission = 'yes' | 'consent' | 'no';

const PERMISSIONS: Record<Standing, Record<Party, Permission>> = {
  // A living session's command, servers included.
  command: { owner: 'yes', interactive: 'consent', autonomous: 'no', person: 'consent' },
  // Its session has ended, and it is on the closed list in disposable.ts.
  disposable: { owner: 'yes', interactive: 'yes', autonomous: 'no', person: 'yes' },
  // Anything else that an ended session left, and a program that no session started.
  wanted: { owner: 'consent', interactive: 'consent', autonomous: 'no', person: 'consent' },
  // One of `PROTECTED_KINDS`, another user's, marked with `keep`, or a wanted parent of one of `INTERACTIVE_KINDS`.
  protected: { owner: 'no', interactive: 'no', autonomous: 'no', person: 'no' },
};

/** Ending a process above one of these would hang it up. */
const INTERACTIVE_KINDS: ReadonlySet<ProcessKind> = new Set(['agent', 'host', 'terminal', 'editor']);
export const PROTECTED_KINDS: ReadonlySet<ProcessKind> = new Set([...INTERACTIVE_KINDS, 'browser', 'vm', 'system']);

export const mayEnd = (standing: Standing, party: Party): Permission => PERMISSIONS[standing][party];

/** Protect touches only what an agent is known to have started, and the person could end. */
export const mayPause = ({ session, isGuessed, standing, reading }: WatchedProcess): boolean =>
  !!session && !isGuessed && !reading.zombie && mayEnd(standing, 'person') !== 'no';

/** When memory runs out, protect ends these, and has the kernel take them first: to run them again costs only time. */
export function mayEndForRoom(watched: WatchedProcess): boolean {
  return mayPause(watched) && isCheapToRedo(watched.reading) && !watched.reading.detached;
}

/** Gives each process its row in the table. */
export function assignStandings(processes: WatchedProcess[], { os, uid }: Machine, at: number): void {
  processes.forEach((watched) => {
    const { reading, isKept, session } = watched;
    if (PROTECTED_KINDS.has(reading.kind) || reading.uid !== uid || isKept) watched.standing = 'protected';
    else watched.standing = session && !session.ended ? 'command' : 'wanted';
  });
  const interactive = processes.filter(({ reading }) => INTERACTIVE_KINDS.has(reading.kind) && !reading.zombie);
  for (const above of interactive.flatMap(withAncestors)) if (above.standing === 'wanted') above.standing = 'protected';

  for (const watched of findDisposable(processes, os, at)) watched.standing = 'disposable';
}

/** A verdict does not publish standings, but a culprit's fix and owner show that of its processes. */
export function standingOf(culprit: Culprit): Standing {
  const { fix } = culprit;
  if (!isKill(fix) && !fix.killWithConsent) return 'protected';
  if (hasLivingOwner(culprit)) return 'command';
  return isKill(fix) ? 'disposable' : 'wanted';
}

/** Whether the caller's session started these members of the culprit, itself or through an agent that it started. */
export function isOwn({ owner, processes }: Culprit, { session }: Caller, members = processes): boolean {
  if (!session || !owner || owner.ended) return false;
  if (isSameSession(owner, session)) return !members.some(({ ownerGuessed }) => ownerGuessed);
  const isStartedHere = ({ innerSession }: ListedProcess): boolean =>
    innerSession !== undefined && isSameSession({ pid: innerSession }, session);
  return members.length > 0 && members.every(isStartedHere);
}

export function permissionToEnd(culprit: Culprit, caller: Caller, members = culprit.processes): Permission {
  const stranger = caller.isAgent ? caller.conduct : 'person';
  return mayEnd(standingOf(culprit), isOwn(culprit, caller, members) ? 'owner' : stranger);
}
