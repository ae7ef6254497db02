// The words that say what a culprit is, whose it is, and what it holds.
import { clientTitle } from '../clients/index.ts';
import { inProject, nameSession } from '../clients/session-names.ts';
import type { ProcessKind } from '../core/kinds.ts';
import { firstFew, groupBy, largest, sumOf } from '../core/lists.ts';
import { quoteName } from '../core/safe-text.ts';
import { formatBytes, formatDuration, plural } from '../core/units.ts';
import { type Group, isAutomatedBrowser, labelOf, leadersOf } from '../signals/groups.ts';
import { type WatchedProcess, type WatchedSession, withAncestors } from '../signals/observation.ts';
import { recentGain, type Size } from '../signals/usage.ts';

const NOUNS: Partial<Record<ProcessKind, [one: string, many: string]>> = {
  mcp: ['MCP server', 'MCP servers'],
  test: ['worker', 'workers'],
  shell: ['shell', 'shells'],
  search: ['search', 'searches'],
  agent: ['agent', 'agents'],
  host: ['session server', 'session servers'],
};

const nounsOf = (watched: WatchedProcess): [one: string, many: string] | undefined =>
  isAutomatedBrowser(watched) ? undefined : NOUNS[watched.reading.kind];

export function sessionsOf(members: WatchedProcess[]): WatchedSession[] {
  return [...new Set(members.map(({ session }) => session))].filter((session) => session !== undefined);
}

/** Those that the leader's noun is true of. A runner is no worker, and a launcher with its child is one agent or server. */
function countedAs(leader: WatchedProcess, members: WatchedProcess[]): WatchedProcess[] {
  const { kind } = leader.reading;
  const like = members.filter((member) => labelOf(member) === labelOf(leader));
  if (!nounsOf(leader)) return like;
  const ofKind = like.filter(({ reading }) => reading.kind === kind);
  if (kind === 'shell' || kind === 'search') return ofKind;
  const parents = new Set(ofKind.map(({ parent }) => parent));
  if (kind === 'test') return ofKind.filter((member) => !parents.has(member));
  const all = new Set<WatchedProcess | undefined>(ofKind);
  return ofKind.filter(({ parent, isSession }) => isSession || !all.has(parent));
}

/** Such as "5 servers (vite, next)". Each is named for the largest process that it runs. */
function nameServers(members: WatchedProcess[]): string {
  const all = new Set(members);
  const servers = [...groupBy(members, (member) => withAncestors(member).findLast((above) => all.has(above))).values()];
  const labels = servers.map((server) => labelOf(largest(server, ({ bytes }) => bytes) as WatchedProcess));
  return `${servers.length} servers${someNames(labels)}`;
}

/** Such as "14 vitest workers", named for the program that leads the group. */
export function nameProcesses(members: WatchedProcess[]): string {
  const leader = leadersOf(members)[0] as WatchedProcess;
  const label = labelOf(leader);
  const like = countedAs(leader, members);
  const first = like[0] ?? leader;
  const { pid } = first.reading;
  const [one, many] = nounsOf(first) ?? ['process', 'processes'];
  // An installer may name a client's binary after its version.
  const name = first.reading.kind === 'agent' && /^\d/.test(label) ? '' : `${quoteName(label)} `;
  const head = like.length === 1 ? `${name}${one} ${pid}` : `${like.length} ${name}${many}`;
  const rest = members.length - like.length;
  return rest > 0 ? `${head} and ${plural(rest, 'related process', 'related processes')}` : head;
}

/** What the group is, and whose. */
export function nameGroup({ role, members, isServers }: Group, uid: number): string {
  const sessions = sessionsOf(members);
  const [session] = sessions;
  const isOne = session && sessions.length === 1;
  if (role === 'session')
    return isOne ? nameSession(session) : `${sessions.length} agent sessions${projects(sessions)}`;
  const what = isServers
    ? nameServers(members)
    : nameProcesses(members) + (role === 'orphan' ? ' without a runner,' : '');
  if (!session) {
    const isUsers = members.some(({ reading }) => reading.uid === uid && reading.kind !== 'system');
    return `${what}, ${isUsers ? 'of no known session' : 'of the system or another user'}`;
  }
  if (!session.ended) return `${what} of ${isOne ? nameSession(session) : `${sessions.length} sessions`}`;
  if (!isOne) return `${what} left by ${sessions.length} sessions that have ended${projects(sessions)}`;
  const client = session.client ? `${clientTitle(session.client)} ` : '';
  return `${what} left by a ${client}session${inProject(session.project)} that has ended`;
}

const projects = (sessions: WatchedSession[]): string => someNames(sessions.flatMap(({ project }) => project || []));

function someNames(all: string[]): string {
  const names = [...new Set(all.map((name) => quoteName(name)))];
  return names.length > 0 ? ` (${firstFew(names, 3)})` : '';
}

/** Such as "9.8 GiB, up 1.2 GiB in 5 min". */
export function describeSize(size: Size): string {
  const gain = recentGain(size);
  return formatBytes(size.bytes) + (gain ? `, up ${formatBytes(gain.bytes)} in ${formatDuration(gain.ms)}` : '');
}

export const describeCores = (cores: number): string =>
  cores < 1.5 ? `${Math.round(cores * 100)}% of a core` : `${cores.toFixed(1)} cores`;

export const describeCpu = (members: WatchedProcess[]): string => describeCores(sumOf(members, ({ cores }) => cores));
