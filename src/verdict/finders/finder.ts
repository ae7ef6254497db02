// A finder names what is to blame for an alert. Each resource has one, and culprits.ts lists them.
import type { Alert } from '../../core/alert.ts';
import type { Fix } from '../../core/fix.ts';
import type { Culprit, Owner } from '../../core/verdict.ts';
import type { Group } from '../../signals/groups.ts';
import type { Observation, WatchedProcess } from '../../signals/observation.ts';
import { nameGroup, sessionsOf } from '../wording.ts';

export interface GroupedObservation extends Observation {
  groups: Group[];
}

/** A culprit before it has its id. The command that kills it needs that id, so it is added later too. */
export interface CulpritDraft
  extends Pick<Culprit, 'text' | 'fix' | 'owner' | 'freesBytes' | 'containers' | 'file' | 'volume'> {
  /** The same for as long as the group lasts. */
  key: string;
  members: WatchedProcess[];
}

/** The best fix first. */
export type Finder = (observation: GroupedObservation, alert: Alert) => CulpritDraft[];

const MAX_PER_ALERT = 3;
/** What scores less than this share of the highest is not named. */
const WORTH_NAMING = 1 / 3;

/** The few that score highest, the best first. */
export function topRanked<Item>(items: Item[], scoreOf: (item: Item) => number): Item[] {
  const scored = items.map((item) => ({ item, score: scoreOf(item) })).sort((a, b) => b.score - a.score);
  const bar = (scored[0]?.score ?? 0) * WORTH_NAMING;
  return scored
    .filter(({ score }) => score > 0 && score >= bar)
    .slice(0, MAX_PER_ALERT)
    .map(({ item }) => item);
}

/** None when several living sessions share the group, since it is then no one session's to end. */
export function ownerOf(members: WatchedProcess[]): Owner | undefined {
  const [session, ...others] = sessionsOf(members);
  if (!session || (others.length > 0 && !session.ended)) return undefined;
  const { pid, thread, startedAt, client, project, ended } = session;
  return { pid, thread, startedAt, client, project, ended };
}

/** `holding` says what the group holds of the resource that is short. */
export function blameGroup(group: Group, uid: number, holding: string, fix: Fix): CulpritDraft {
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
