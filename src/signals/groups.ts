import { groupBy, largest } from '../model/lists.ts';
import type { ProcessKind } from '../model/snapshot.ts';
import { findLeftovers, isTool } from './leftovers.ts';
import type { Observation, Session, WatchedProcess } from './observation.ts';
import { lineOf, MAX_DEPTH } from './process-tracker.ts';
import { totalUsage, type Usage } from './usage.ts';

/** What a group is to the people and agents on the machine, which decides its fix. */
export type Role =
  /** Left by sessions that have ended. */
  | 'leftover'
  /** An agent session's own process. */
  | 'session'
  /** A living session's builds, tests and the agents that it started. */
  | 'work'
  /** Any other command of a living session. */
  | 'tool'
  /** A living session's MCP servers of one name. */
  | 'mcp'
  /** A living session's copies of a package runner, which hooks and status lines go through. */
  | 'runner'
  /** The person's or the system's, or left running on purpose. */
  | 'foreign';

/** Like processes under one owner, with the helpers that they started. */
export interface Group {
  key: string;
  role: Role;
  members: WatchedProcess[];
  usage: Usage;
}

interface Place {
  key: string;
  role: Role;
}

const PACKAGE_RUNNERS = new Set(['npx', 'bunx', 'pnpx', 'uvx', 'pipx']);
/** These start unrelated things, so a child does not belong with them. */
const LAUNCHERS: ReadonlySet<ProcessKind> = new Set(['shell', 'terminal', 'system', 'agent']);
/** A shell with this many children in one group is starting them, and is to blame with them. */
const SPAWNER_CHILDREN = 3;

export const labelOf = ({ reading }: WatchedProcess): string => reading.tool ?? reading.name;
export const sessionKey = ({ pid, startedAt }: Session): string => `${pid}@${startedAt}`;

export function makeGroup(key: string, role: Role, members: WatchedProcess[]): Group {
  return { key, role, members, usage: totalUsage(members) };
}

export function mergeGroups(key: string, role: Role, groups: Group[]): Group {
  return makeGroup(
    key,
    role,
    groups.flatMap(({ members }) => members),
  );
}

/** The one process that holds most of the group's memory, if there is one. */
export function dominantMember({ members, usage }: Group): WatchedProcess | undefined {
  return members.find(({ bytes }) => bytes > usage.bytes / 2);
}

/** The most numerous copies of one program among those that started the rest. Shells lead only a group of shells. */
export function leadersOf(members: WatchedProcess[]): WatchedProcess[] {
  const tools = members.filter(({ reading }) => reading.kind !== 'shell');
  const named = new Set(tools.length > 0 ? tools : members);
  const tops = [...named].filter((member) => !lineOf(member).some((above) => above !== member && named.has(above)));
  return largest(groupBy(tops, labelOf).values(), (like) => like.length) ?? members;
}

/** Puts every process in one group. */
export function buildGroups({ processes, host }: Observation): Group[] {
  const leftovers = findLeftovers(processes, host.uid);
  const places = new Map<WatchedProcess, Place>();
  const founders = new Set<WatchedProcess>();

  function placeOf(watched: WatchedProcess, depth = 0): Place {
    let place = places.get(watched);
    if (place) return place;
    const own = ownPlace(watched, leftovers.has(watched), host.uid);
    const { parent } = watched;
    const above = parent && depth < MAX_DEPTH ? placeOf(parent, depth + 1) : undefined;
    const isHelper = parent && above && helps(watched, own.role, parent, above.role, founders.has(parent));
    place = isHelper ? above : own;
    if (!isHelper) founders.add(watched);
    places.set(watched, place);
    return place;
  }

  for (const watched of processes) placeOf(watched);
  for (const [parent, children] of groupBy(processes, (watched) => watched.parent)) {
    if (parent?.reading.kind === 'shell' && founders.has(parent)) joinChildren(parent, children, places);
  }
  return Array.from(
    groupBy(processes, (watched) => placeOf(watched).key),
    ([key, members]) => makeGroup(key, placeOf(members[0] as WatchedProcess).role, members),
  );
}

function roleUnderSession(watched: WatchedProcess, session: Session, uid: number): Role {
  const { pid, kind, tool, ppid } = watched.reading;
  if (pid === session.pid) return 'session';
  // Codex and Gemini run as a launcher and a child. Any other agent below a session was started by it.
  if (kind === 'agent') return ppid === session.pid && !watched.isSession ? 'session' : 'work';
  if (!isTool(watched, uid)) return 'foreign';
  if (kind === 'build' || kind === 'test') return 'work';
  if (kind === 'mcp') return watched.parent?.isSession && ppid !== session.pid ? 'work' : 'mcp';
  return kind === 'other' && PACKAGE_RUNNERS.has(tool ?? '') ? 'runner' : 'tool';
}

function ownPlace(watched: WatchedProcess, isLeftover: boolean, uid: number): Place {
  const { session, reading, isKept } = watched;
  const like = `${reading.kind}/${labelOf(watched)}`;
  // One fix ends them all, so the leftovers of several sessions are one group.
  if (isLeftover) return { role: 'leftover', key: `leftover/${like}` };
  const role = session && !session.ended ? roleUnderSession(watched, session, uid) : 'foreign';
  const whose = session ? sessionKey(session) : `uid${reading.uid}`;
  const isWhole = role === 'session' || role === 'work';
  return { role, key: isWhole ? `${role}/${whose}` : `${role}/${whose}/${like}${isKept ? '/kept' : ''}` };
}

/** Whether a process belongs in its parent's group. */
function helps(child: WatchedProcess, role: Role, parent: WatchedProcess, above: Role, parentLeads: boolean): boolean {
  // Only its parent can clear a zombie away.
  if (child.reading.zombie) return true;
  if (parentLeads && LAUNCHERS.has(parent.reading.kind)) return false;
  if (above === 'session' || child.session !== parent.session || child.isKept !== parent.isKept) return false;
  const { kind } = child.reading;
  if (parent.reading.kind === 'server' && above === 'foreign') return kind !== 'agent';
  if (role === 'foreign' || above === 'foreign')
    return role === above && (kind === parent.reading.kind || kind === 'other');
  if (role === 'work') return above === 'mcp' && kind !== 'agent';
  return role !== 'session';
}

/** Moves a shell into the group of its children when it is their spawner, or their abandoned wrapper. */
function joinChildren(shell: WatchedProcess, children: WatchedProcess[], places: Map<WatchedProcess, Place>): void {
  const role = places.get(shell)?.role;
  if (role !== 'leftover' && role !== 'tool') return;
  const alike = children.filter((child) => places.get(child)?.role === role && child.session === shell.session);
  const brood = largest(groupBy(alike, (child) => places.get(child)?.key).values(), (group) => group.length) ?? [];
  const place = brood[0] && places.get(brood[0]);
  if (place && (role === 'leftover' || brood.length >= SPAWNER_CHILDREN)) places.set(shell, place);
}
