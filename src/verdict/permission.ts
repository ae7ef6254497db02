// Who may end what. The verdict, the hooks' wording, `--kill`, `sessions close` and the supervisor all ask here.
import { isKill } from '../core/fix.ts';
import { type Caller, isSameSession } from '../core/session.ts';
import type { ProcessKind } from '../core/snapshot.ts';
import type { Culprit, ListedProcess } from '../core/verdict.ts';

/** What a process is to those who might end it. */
export type Standing =
  /** A living session's command, servers included. */
  | 'command'
  /** Its session has ended, and nobody can be waiting for it. */
  | 'disposable'
  /** Anything else that an ended session left, and a program that no session started. */
  | 'wanted'
  /** One of `PROTECTED_KINDS`, another user's, or marked with `keep`. */
  | 'protected';

/** `owner` is the agent whose session started it. `interactive` and `autonomous` are other agents. */
export type Party = 'owner' | 'interactive' | 'autonomous' | 'person';
export type Permission = 'yes' | 'consent' | 'no';

export const PROTECTED_KINDS: ReadonlySet<ProcessKind> = new Set([
  'terminal',
  'editor',
  'browser',
  'vm',
  'system',
  'agent',
  'host',
]);

const PERMISSIONS: Record<Standing, Record<Party, Permission>> = {
  command: { owner: 'yes', interactive: 'consent', autonomous: 'no', person: 'consent' },
  disposable: { owner: 'yes', interactive: 'yes', autonomous: 'no', person: 'yes' },
  wanted: { owner: 'consent', interactive: 'consent', autonomous: 'no', person: 'consent' },
  protected: { owner: 'no', interactive: 'no', autonomous: 'no', person: 'no' },
};

export const mayEnd = (standing: Standing, party: Party): Permission => PERMISSIONS[standing][party];

/** The standing of a culprit's processes, as its owner and fix show it. */
export function standingOf({ fix, owner }: Culprit): Standing {
  if (!isKill(fix) && !fix.killWithConsent) return 'protected';
  if (owner && !owner.ended) return 'command';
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
