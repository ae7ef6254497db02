// Groups that are too few or too scattered to be a crowd, and are still one cause of a shortage.
import { groupBy, sumOf } from '../../../core/lists.ts';
import { DATA_SERVERS } from '../../../programs/catalogue.ts';
import { type Group, leadersOf, mergeGroups } from '../../../signals/groups.ts';
import { growAlike, isGrowing, type Size } from '../../../signals/usage.ts';
import { memoryScore } from './candidate.ts';

/** Whether all of the sessions are named or only those that grow, they are the same culprit. */
export const SESSIONS_KEY = 'sessions';

/** What outweighs the rest by two to one is the cause alone. */
const MOST_SHARE = 2 / 3;

export function isMostOf(part: Size, all: Size[]): boolean {
  const weight = (size: Size): number => memoryScore(size, 1);
  return weight(part) > MOST_SHARE * sumOf(all, weight);
}

/** The largest of the items that grow, and those that grow as it does. */
export function likeLeakers<Item>(items: Item[], sizeOf: (item: Item) => Size): Item[] {
  const [leader] = items
    .map(sizeOf)
    .filter(isGrowing)
    .sort((a, b) => b.bytes - a.bytes);
  return leader ? items.filter((item) => growAlike(sizeOf(item), leader)) : [];
}

function replacing(groups: Group[], merged: Map<Group, Group[]>): Group[] {
  const parts = new Set([...merged.values()].flat());
  return [...groups.filter((group) => !parts.has(group)), ...merged.keys()];
}

/** A name alone joins nothing. Copies under one owner that also grow alike have one fault, and to end one only buys time. */
export function withLeakersJoined(groups: Group[]): Group[] {
  const merged = new Map<Group, Group[]>();
  const kinOf = ({ kin, role, members }: Group): string | undefined =>
    role === 'session'
      ? SESSIONS_KEY
      : kin && `${kin}/growing${members.some(({ reading }) => reading.detached) ? '/detached' : ''}`;
  for (const [kin, copies] of groupBy(groups, kinOf)) {
    const leakers = kin ? likeLeakers(copies, ({ usage }) => usage) : [];
    if (leakers[0] && leakers.length > 1) merged.set(mergeGroups(kin as string, leakers[0].role, leakers), leakers);
  }
  return replacing(groups, merged);
}

/** The person's word for a heap of development servers must not reach a database or a notebook. */
function isLeftServer({ role, members }: Group): boolean {
  return (
    role === 'foreign' &&
    members.every(
      ({ standing, session, reading }) => standing === 'wanted' && session && !DATA_SERVERS.has(reading.tool ?? ''),
    ) &&
    leadersOf(members).every(({ reading }) => reading.kind === 'server')
  );
}

/** Each session leaves one or two, so none is large, and one word from the person ends them all. */
export function withLeftServersJoined(groups: Group[]): Group[] {
  const left = groups.filter(isLeftServer);
  const sizes = left.map(({ usage }) => usage);
  const servers = left.filter(({ usage }) => !isMostOf(usage, sizes));
  if (servers.length < 2) return groups;
  return replacing(
    groups,
    new Map([[{ ...mergeGroups('left-servers', 'foreign', servers), isServers: true }, servers]]),
  );
}
