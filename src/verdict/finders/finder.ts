import type { Alert } from '../../core/alert.ts';
import type { Fix } from '../../core/fix.ts';
import type { Culprit } from '../../core/verdict.ts';
import type { Group } from '../../signals/groups.ts';
import type { Observation, WatchedProcess } from '../../signals/observation.ts';

/** A culprit before it has its id. The command that kills it needs that id, so it is added later too. */
export interface Suspect extends Pick<Culprit, 'text' | 'owner' | 'freesBytes' | 'containers' | 'file'> {
  /** The same for as long as the group lasts. */
  key: string;
  fix: Fix;
  members: WatchedProcess[];
}

export interface Scene {
  observation: Observation;
  groups: Group[];
}

/** Names what is to blame for one raised alert, the best fix first. */
export type Finder = (scene: Scene, alert: Alert) => Suspect[];

const MAX_SUSPECTS = 3;
/** Anything less than this share of the leader is a bystander. */
const WORTH_NAMING = 1 / 3;

/** The few that score highest, the best first. */
export function leaders<Item>(items: Item[], scoreOf: (item: Item) => number): Item[] {
  const scored = items.map((item) => ({ item, score: scoreOf(item) })).sort((a, b) => b.score - a.score);
  const bar = (scored[0]?.score ?? 0) * WORTH_NAMING;
  return scored
    .filter(({ score }) => score > 0 && score >= bar)
    .slice(0, MAX_SUSPECTS)
    .map(({ item }) => item);
}
