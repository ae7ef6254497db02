// The words that say what a culprit is, whose it is, and what it holds.
import { clientTitle } from '../clients/index.ts';
import { sumOf } from '../core/lists.ts';
import { quoteName } from '../core/safe-text.ts';
import type { ProcessKind } from '../core/snapshot.ts';
import { formatBytes, formatDuration, plural } from '../core/units.ts';
import { type Group, labelOf, leadersOf } from '../signals/groups.ts';
import type { WatchedProcess, WatchedSession } from '../signals/observation.ts';
import { recentGain, type Size } from '../signals/usage.ts';

const NOUNS: Partial<Record<ProcessKind, [one: string, many: string]>> = {
  mcp: ['MCP server', 'MCP servers'],
  test: ['worker', 'workers'],
  shell: ['shell', 'shells'],
  search: ['search', 'searches'],
  agent: ['agent', 'agents'],
  host: ['session server', 'session servers'],
};

export function sessionsOf(members: WatchedProcess[]): WatchedSession[] {
  return [...new Set(members.flatMap(({ session }) => session ?? []))];
}

const inProject = (project: string | undefined): string => (project ? ` in ${quoteName(project)}` : '');

function nameSession({ client, project, pid, isHosted }: WatchedSession): string {
  const title = clientTitle(client);
  if (!isHosted) return `${title} session ${pid}${inProject(project)}`;
  return `a ${client ? `${title} ` : ''}session${inProject(project)} under server ${pid}`;
}

/** Such as "14 vitest workers", named for the program that leads the group. */
export function nameProcesses(members: WatchedProcess[]): string {
  const label = labelOf(leadersOf(members)[0] as WatchedProcess);
  const like = members.filter((member) => labelOf(member) === label);
  const { kind, pid } = (like[0] as WatchedProcess).reading;
  const [one, many] = NOUNS[kind] ?? ['process', 'processes'];
  const head = like.length === 1 ? `${quoteName(label)} ${one} ${pid}` : `${like.length} ${quoteName(label)} ${many}`;
  const rest = members.length - like.length;
  return rest > 0 ? `${head} and ${plural(rest, 'related process', 'related processes')}` : head;
}

/** What the group is, and whose. */
export function nameGroup({ role, members }: Group, uid: number): string {
  const sessions = sessionsOf(members);
  const [session] = sessions;
  const isOne = session && sessions.length === 1;
  if (role === 'session')
    return isOne ? nameSession(session) : `${sessions.length} agent sessions${projects(sessions)}`;
  const what = nameProcesses(members);
  if (!session) {
    const isUsers = members.some(({ reading }) => reading.uid === uid && reading.kind !== 'system');
    return `${what}, ${isUsers ? 'of no known session' : 'of the system or another user'}`;
  }
  if (!session.ended) return `${what} of ${isOne ? nameSession(session) : `${sessions.length} sessions`}`;
  if (!isOne) return `${what} left by ${sessions.length} sessions that have ended${projects(sessions)}`;
  const client = session.client ? `${clientTitle(session.client)} ` : '';
  return `${what} left by a ${client}session${inProject(session.project)} that has ended`;
}

function projects(sessions: WatchedSession[]): string {
  const names = [...new Set(sessions.flatMap(({ project }) => (project ? quoteName(project) : [])))];
  return names.length > 0 ? ` (${names.slice(0, 3).join(', ')}${names.length > 3 ? ', …' : ''})` : '';
}

/** Such as "9.8 GiB, up 1.2 GiB in 5 min". */
export function describeSize(size: Size): string {
  const gain = recentGain(size);
  return formatBytes(size.bytes) + (gain ? `, up ${formatBytes(gain.bytes)} in ${formatDuration(gain.ms)}` : '');
}

export const describeCores = (cores: number): string =>
  cores < 1.5 ? `${Math.round(cores * 100)}% of a core` : `${cores.toFixed(1)} cores`;

export const describeCpu = (members: WatchedProcess[]): string => describeCores(sumOf(members, ({ cores }) => cores));
