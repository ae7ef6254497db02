// Groups that are too few or too scattered to be a crowd, and are still one cause of a shortage.
import { groupBy, sumOf } from '../../../core/lists.ts';
import { DATA_SERVERS } from '../../../programs/catalogue.ts';
import { byProgram, type Group, leadersOf, mergeGroups } from '../../../signals/groups.ts';
import type { WatchedProcess } from '../../../signals/observation.ts';
import { growAlike, isGrowing, type Size } from '../../../signals/usage.ts';
import { isDevServer, isExplodingServer } from '../../fixes.ts';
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

const holdsData = ({ members }: Group): boolean => members.some(({ reading }) => DATA_SERVERS.has(reading.tool ?? ''));

function replacing(groups: Group[], merged: Map<Group, Group[]>): Group[] {
  const parts = new Set([...merged.values()].flat());
  return [...groups.filter((group) => !parts.has(group)), ...merged.keys()];
}

/** A known server that several sessions each run. One that explodes is for its own agent to end, and data is never swept. */
function sharedServerOf(group: Group): string | undefined {
  const { kind, tool } = (leadersOf(group.members)[0] as WatchedProcess).reading;
  const isLiving = group.members.every(({ standing }) => standing === 'command');
  return kind === 'server' && isLiving && !holdsData(group) && !isExplodingServer(group) ? tool : undefined;
}

function kinOf(group: Group): string | undefined {
  if (group.role === 'session') return SESSIONS_KEY;
  const server = group.role === 'foreign' ? sharedServerOf(group) : undefined;
  const kin = server ? `servers/${server}` : group.kin;
  return kin && `${kin}/growing${group.members.some(({ reading }) => reading.detached) ? '/detached' : ''}`;
}

/** A name alone joins nothing. Copies that also grow alike have one fault, and to end one only buys time. */
export function withLeakersJoined(groups: Group[]): Group[] {
  const merged = new Map<Group, Group[]>();
  for (const [kin, copies] of groupBy(groups, kinOf)) {
    const leakers = kin ? likeLeakers(copies, ({ usage }) => usage) : [];
    if (leakers[0] && leakers.length > 1) merged.set(mergeGroups(kin as string, leakers[0].role, leakers), leakers);
  }
  return replacing(groups, merged);
}

export const isLeftWanted = ({ members }: Group): boolean =>
  members.every(({ standing, session }) => standing === 'wanted' && session);

/** The person's word for a heap of development servers must not reach a database or a notebook. */
function isLeftServer(group: Group): boolean {
  return (
    group.role === 'foreign' &&
    isLeftWanted(group) &&
    leadersOf(group.members).every(({ reading }) => reading.kind === 'server') &&
    !holdsData(group)
  );
}

/** Each session leaves one or two, so none is large, and one word from the person ends them all. */
export function withLeftServersJoined(groups: Group[]): Group[] {
  const left = groups.filter(isLeftServer);
  const heaps = byProgram(left.filter((group) => !isDevServer(group))).set('dev', left.filter(isDevServer));
  const merged = new Map<Group, Group[]>();
  for (const [key, heap] of heaps) {
    const sizes = heap.map(({ usage }) => usage);
    const servers = heap.filter(({ usage }) => !isMostOf(usage, sizes));
    if (servers.length > 1)
      merged.set({ ...mergeGroups(`left-servers/${key}`, 'foreign', servers), isServers: true }, servers);
  }
  return replacing(groups, merged);
}
