import type { Fix } from '../core/fix.ts';
import type { Owner } from '../core/verdict.ts';
import type { Group } from '../signals/groups.ts';
import type { WatchedProcess } from '../signals/observation.ts';
import type { Suspect } from './finders/finder.ts';
import { nameGroup, sessionsOf } from './wording.ts';

/** None when several living sessions share the group, since it is then no one session's to end. */
export function ownerOf(members: WatchedProcess[]): Owner | undefined {
  const [session, ...others] = sessionsOf(members);
  if (!session || (others.length > 0 && !session.ended)) return undefined;
  const { pid, thread, startedAt, client, project, ended } = session;
  return { pid, thread, startedAt, client, project, ended };
}

/** `holding` says what the group holds of the resource that is short. */
export function accuse(group: Group, uid: number, holding: string, fix: Fix): Suspect {
  const { key, members, usage } = group;
  return {
    key,
    text: `${nameGroup(group, uid)}: ${holding}`,
    fix,
    members,
    owner: ownerOf(members),
    freesBytes: Math.round(usage.bytes),
  };
}
