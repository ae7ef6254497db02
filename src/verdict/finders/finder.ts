// A finder names what is to blame for an alert. Each resource has one, and culprits.ts lists them.
import type { Alert } from '../../core/alert.ts';
import { askPerson, type Fix } from '../../core/fix.ts';
import type { Culprit, Owner } from '../../core/verdict.ts';
import { type Group, isOurs } from '../../signals/groups.ts';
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
  /** Its fix ends none of them, so another culprit's for some of them comes first. */
  isNamesakes?: boolean;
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

/** To end what holds less of the trouble would change nothing. */
const REAL_SHARE = 0.1;
/** From this share, one thing is the cause, whatever else there is. */
const MAIN_SHARE = 0.5;

/**
 * `whole` is all of the trouble as the machine measures it, in sight or not. Our own processes are busiest when there
 * is trouble, so they count only when they are most of it.
 */
export function isRealShare(amount: number, whole: number, members: WatchedProcess[] = []): boolean {
  const isOnlyOurs = members.length > 0 && members.every(isOurs);
  return amount > 0 && amount >= (isOnlyOurs ? MAIN_SHARE : REAL_SHARE) * whole;
}

/** The few groups that each explain a real share of `whole`, the largest first. */
export function explaining(groups: Group[], amountOf: (group: Group) => number, whole: number): Group[] {
  return topRanked(
    groups.filter((group) => isRealShare(amountOf(group), whole, group.members)),
    amountOf,
  );
}

/** How much of a trouble can be put down to anything. */
export interface Accounts {
  /** Tells this trouble from others, such as "cpu" or "ports". */
  key: string;
  whole: number;
  /** What all that the monitor can see adds up to. */
  inSight: number;
  /** Words an amount, such as "3.5 cores". */
  describe(amount: number): string;
  /** By default the person is asked to look. */
  fix?: Fix;
}

const blameNobody = (key: string, text: string, fix: Fix): CulpritDraft => ({
  key: `unexplained/${key}`,
  text,
  fix,
  members: [],
});

/** `amount` is the part of the trouble that is out of sight. */
export const notVisible = (
  key: string,
  amount: string,
  fix = askPerson('look for it in other containers, VMs and accounts'),
): CulpritDraft => blameNobody(key, `the cause is not visible: no process in sight explains ${amount}`, fix);

export const spreadThin = (
  key: string,
  amount: string,
  fix = askPerson('close what is not needed'),
  among = 'processes',
): CulpritDraft => blameNobody(key, `no one cause is visible: many ${among} share ${amount}`, fix);

export const isMainShare = (amount: number, whole: number): boolean => amount > MAIN_SHARE * whole;

/** Says first when most of the trouble is out of sight. Otherwise, with nobody to name, says that it is spread thin. */
export function withUnexplained(drafts: CulpritDraft[], accounts: Accounts): CulpritDraft[] {
  const { key, whole, inSight, describe, fix } = accounts;
  if (isMainShare(whole - inSight, whole)) return [notVisible(key, describe(whole - inSight), fix), ...drafts];
  return drafts.length > 0 || whole <= 0 ? drafts : [spreadThin(key, describe(inSight), fix)];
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
  const { key, members, usage, isNamesakes } = group;
  return {
    key,
    text: `${nameGroup(group, uid)}: ${holding}`,
    fix,
    members,
    isNamesakes,
    owner: ownerOf(members),
    freesBytes: Math.round(usage.bytes),
  };
}
