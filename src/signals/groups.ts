// Sorts the processes into groups, each of which can be named as one culprit and has one fix.

import type { ProcessKind } from '../core/kinds.ts';
import { groupBy, largest } from '../core/lists.ts';
import { walkUp } from '../process/tree.ts';
import { isLongWork, isOurProgram, isPackageRunner, isUnfollowedAgent } from '../programs/catalogue.ts';
import { isDrivenBrowser } from '../programs/classify.ts';
import {
  birthOf,
  jobOf,
  type Observation,
  type WatchedProcess,
  type WatchedSession,
  withAncestors,
} from './observation.ts';
import { totalUsage, type Usage } from './usage.ts';

/** What a group is to the people and agents on the machine, which decides its fix. */
type GroupRole =
  /** Disposable, and left by sessions that have ended. */
  | 'leftover'
  /** An agent session's own process. */
  | 'session'
  /** A living session's builds, tests and the agents that it started. */
  | 'work'
  /** A living session's test workers whose runner is gone. */
  | 'orphan'
  /** Any other command of a living session. */
  | 'tool'
  /** A living session's MCP servers of one name. */
  | 'mcp'
  /** A living session's copies of a package runner, which hooks and status lines go through. */
  | 'runner'
  /** The person's or the system's, a server or a model, or what an ended session left that may be wanted. */
  | 'foreign';

/** A process, or a crowd of like ones under one owner, with the helpers that they started. */
export interface Group {
  key: string;
  role: GroupRole;
  members: WatchedProcess[];
  usage: Usage;
  /** Shared by copies that would be one group if they were a crowd. */
  kin?: string;
  /** Several servers, which may be different programs. */
  isServers?: boolean;
  /** They share only a name, so they are told together and never ended together. */
  isNamesakes?: boolean;
}

/** Which group a process is in. A helper shares this object with the process that it helps. */
type Membership = Pick<Group, 'key' | 'role' | 'kin'>;

/** These start unrelated things, so a child does not belong with them. */
const LAUNCHERS: ReadonlySet<ProcessKind> = new Set(['shell', 'terminal', 'system', 'agent', 'host']);
const BROWSER_OR_DRIVER = /chrom(e|ium)|firefox|geckodriver|webkit|msedge|headless_shell/i;
/** From this many, like commands of a session are one trouble. Fewer only share a name, and each may be wanted. */
export const CROWD = 4;
/** As `CROWD`, for processes of no living session. These must also come from one command line. */
const FOREIGN_CROWD = 8;
/** In a crowd, a command line is idle below this share of the busiest one's load. */
const IDLER_SHARE = 0.1;
/** Of the largest, what a like group holds to be its peer. */
const PEER_SHARE = 1 / 3;

/** A number that all the processes of one command of a session share, even if it made several process groups. */
function commandLineOf(watched: WatchedProcess): number {
  const line = withAncestors(watched).filter(
    ({ session, reading }) => session === watched.session && reading.kind !== 'agent',
  );
  return jobOf(line.at(-1) ?? watched);
}

export const isBuildOrTest = ({ reading: { kind } }: Pick<WatchedProcess, 'reading'>): boolean =>
  kind === 'build' || kind === 'test';

/** Some clients run as a launcher and a child. Any other agent below a session was started by it. */
export const isStartedAgent = (
  { reading, isSession }: Pick<WatchedProcess, 'reading' | 'isSession'>,
  sessionPid: number,
): boolean =>
  reading.kind === 'agent' &&
  reading.pid !== sessionPid &&
  (isSession || reading.ppid !== sessionPid || isUnfollowedAgent(reading.tool));

/** The person's own browser is of the kind `browser`. A headless one counts as a test, and a visible one as unknown. */
export function isAutomatedBrowser({ reading }: WatchedProcess): boolean {
  const { kind, name, tool = '' } = reading;
  return kind === 'test' ? BROWSER_OR_DRIVER.test(`${tool} ${name}`) : kind === 'other' && isDrivenBrowser(reading);
}

/** With what it started. A browser, or what listens, may have been left for the next command to connect to. */
export const isOrphanedWorker = (watched: WatchedProcess): boolean =>
  watched.reading.kind === 'test' &&
  watched.standing === 'command' &&
  withAncestors(watched).some(
    (above) =>
      above.hasLostRunner && above.session === watched.session && !above.reading.listens && !isAutomatedBrowser(above),
  );

/** The monitor with its Netdata, and our hooks and watchers. */
export const isOurs = (watched: WatchedProcess): boolean => isOurProgram(labelOf(watched));

export const labelOf = ({ reading }: WatchedProcess): string => reading.tool ?? reading.name;
const sessionKey = ({ pid, startedAt, thread = '' }: WatchedSession): string => `${pid}@${startedAt}${thread}`;

export function makeGroup(key: string, role: GroupRole, members: WatchedProcess[]): Group {
  return { key, role, members, usage: totalUsage(members) };
}

export function mergeGroups(key: string, role: GroupRole, groups: Group[]): Group {
  return makeGroup(
    key,
    role,
    groups.flatMap(({ members }) => members),
  );
}

export const hasKind = ({ members }: Group, kind: ProcessKind): boolean =>
  members.some(({ reading }) => reading.kind === kind);

/** The one process that holds most of the group's memory, if there is one. */
export function dominantMember({ members, usage }: Group): WatchedProcess | undefined {
  return members.find(({ bytes }) => bytes > usage.bytes / 2);
}

/** Like commands of a session are one crowd, but a kill takes only the command lines that carry its load. */
export function withoutIdlers(group: Group, loadOf: (group: Group) => number): Group {
  const { key, role, members } = group;
  if (role !== 'tool') return group;
  const commands = Array.from(groupBy(members, commandLineOf).values(), (line) => makeGroup(key, role, line));
  const bar = IDLER_SHARE * loadOf(largest(commands, loadOf) as Group);
  const busy = commands.filter((command) => loadOf(command) >= bar);
  return busy.length === commands.length ? group : mergeGroups(`${key}/busy`, role, busy);
}

/** Those that started the rest. Shells count only in a group of shells. */
export function startersAmong(members: WatchedProcess[]): WatchedProcess[] {
  const tools = members.filter(({ reading }) => reading.kind !== 'shell');
  const named = new Set(tools.length > 0 ? tools : members);
  return [...named].filter((member) => !withAncestors(member).some((above) => above !== member && named.has(above)));
}

/** The most numerous copies of one program among those that started the rest. */
export const leadersOf = (members: WatchedProcess[]): WatchedProcess[] =>
  largest(groupBy(startersAmong(members), labelOf).values(), (like) => like.length) ?? members;

/** The groups that one program leads in one role, whoever owns them. */
export const byProgram = (groups: Group[]): Map<string, Group[]> =>
  groupBy(groups, ({ role, members }) => `${role}/${labelOf(leadersOf(members)[0] as WatchedProcess)}`);

/** Many like groups that each hold about as much are a cause together, though none is alone. */
export function findNamesakes(groups: Group[], amountOf: (group: Group) => number): Group[] {
  return [...byProgram(groups.filter((group) => amountOf(group) > 0))].flatMap(([key, like]) => {
    const most = amountOf(largest(like, amountOf) as Group);
    const peers = like.filter((group) => amountOf(group) >= PEER_SHARE * most);
    if (peers.length < CROWD) return [];
    return { ...mergeGroups(`namesakes/${key}`, (peers[0] as Group).role, peers), isNamesakes: true };
  });
}

/** Puts every process in one group. */
export function buildGroups({ processes }: Observation): Group[] {
  const memberships = new Map<WatchedProcess, Membership>();
  const membershipOf = (watched: WatchedProcess): Membership => memberships.get(watched) as Membership;
  /** Those that are not in a group as their parent's helper. */
  const heads = new Set<WatchedProcess>();

  function place(watched: WatchedProcess): void {
    const own = ownMembership(watched);
    const { parent } = watched;
    const above = parent && memberships.get(parent);
    const isHelper = parent && above && helps(watched, own.role, parent, above.role, heads.has(parent));
    memberships.set(watched, isHelper ? above : own);
    if (!isHelper) heads.add(watched);
  }

  const unplacedParent = ({ parent }: WatchedProcess): WatchedProcess | undefined =>
    parent && !memberships.has(parent) ? parent : undefined;
  for (const watched of processes) {
    if (!memberships.has(watched)) walkUp(watched, unplacedParent).reverse().forEach(place);
  }
  for (const like of groupBy(heads, (head) => membershipOf(head).key).values()) {
    for (const head of unrelatedAmong(like, membershipOf(like[0] as WatchedProcess).role)) {
      const membership = membershipOf(head);
      membership.kin = `${membership.key}/${head.reading.script ?? ''}`;
      membership.key += `/${birthOf(head)}`;
    }
  }
  for (const [parent, children] of groupBy(processes, (watched) => watched.parent)) {
    if (parent?.reading.kind === 'shell' && heads.has(parent)) joinChildren(parent, children, memberships);
  }
  return Array.from(
    groupBy(processes, (watched) => membershipOf(watched).key),
    ([key, members]) => {
      const { role, kin } = membershipOf(members[0] as WatchedProcess);
      return { ...makeGroup(key, role, members), kin };
    },
  );
}

/** Of processes that look alike, those that a kill must not take together with the rest. */
function unrelatedAmong(like: WatchedProcess[], role: GroupRole): WatchedProcess[] {
  if (role !== 'tool' && role !== 'runner' && role !== 'foreign') return [];
  if (like.every(({ standing }) => standing === 'protected')) return [];
  if (like.length < (role === 'foreign' ? FOREIGN_CROWD : CROWD)) return like;
  // One that outweighs all the rest together is no copy of them.
  const giant = dominantMember(makeGroup('', role, like));
  return giant ? [giant] : [];
}

function roleOf(watched: WatchedProcess): GroupRole {
  const { session, standing, reading } = watched;
  const { pid, kind, tool } = reading;
  if (standing === 'disposable') return 'leftover';
  if (!session || session.ended) return 'foreign';
  if (pid === session.pid) return 'session';
  if (kind === 'agent') return session.isHosted || isStartedAgent(watched, session.pid) ? 'work' : 'session';
  if (standing === 'protected' || kind === 'server' || kind === 'model' || kind === 'app') return 'foreign';
  if (isOrphanedWorker(watched)) return 'orphan';
  if (isBuildOrTest(watched)) return 'work';
  const isStarted = (above: WatchedProcess): boolean => above.session === session && isStartedAgent(above, session.pid);
  if (kind === 'mcp') return withAncestors(watched).some(isStarted) ? 'work' : 'mcp';
  return kind === 'other' && isPackageRunner(tool) ? 'runner' : 'tool';
}

function isOfLongWork(watched: WatchedProcess): boolean {
  const top = withAncestors(watched).findLast((above) => above.session === watched.session && isBuildOrTest(above));
  return isLongWork(top?.reading.tool);
}

/** The group of a process that is not its parent's helper. */
function ownMembership(watched: WatchedProcess): Membership {
  const { session, reading, standing } = watched;
  const role = roleOf(watched);
  const like = `${reading.kind}/${labelOf(watched)}`;
  // One fix ends them all, so the leftovers of several sessions are one group.
  if (role === 'leftover') return { role, key: `leftover/${like}` };
  // Without an id, two commands under one host may be of two conversations.
  const isAnyones = session?.isHosted && !session.thread && role !== 'mcp';
  const whose = session
    ? `${sessionKey(session)}${isAnyones ? `/${commandLineOf(watched)}` : ''}`
    : `uid${reading.uid}`;
  // Consent to end some test runs must not reach an encode, which may even have started after it was given.
  if (role === 'work' && isOfLongWork(watched)) return { role, key: `${role}/${whose}/long` };
  if (role === 'session' || role === 'work' || role === 'orphan') return { role, key: `${role}/${whose}` };
  const origin = standing === 'wanted' ? jobOf(watched) : standing;
  return { role, key: `${role}/${whose}/${like}/${origin}${watched.isKept ? '/kept' : ''}` };
}

/** Whether a process belongs in its parent's group. */
function helps(
  child: WatchedProcess,
  role: GroupRole,
  parent: WatchedProcess,
  above: GroupRole,
  isParentHead: boolean,
): boolean {
  // Only its parent can clear a zombie away.
  if (child.reading.zombie) return true;
  if (isParentHead && LAUNCHERS.has(parent.reading.kind)) return false;
  if (above === 'session' || child.session !== parent.session || child.isKept !== parent.isKept) return false;
  if (child.standing === 'protected' && parent.standing !== 'protected') return false;
  const { kind } = child.reading;
  if (parent.reading.kind === 'server' && above === 'foreign') return kind !== 'agent';
  if (role === 'foreign' || above === 'foreign')
    return role === above && (kind === parent.reading.kind || kind === 'other');
  if (role === 'work' || role === 'orphan') return above === 'mcp' && kind !== 'agent';
  return role !== 'session';
}

/** Moves a session's shell into the group of its children when it has started a crowd of them. */
function joinChildren(
  shell: WatchedProcess,
  children: WatchedProcess[],
  memberships: Map<WatchedProcess, Membership>,
): void {
  if (memberships.get(shell)?.role !== 'tool') return;
  const alike = children.filter((child) => memberships.get(child)?.role === 'tool' && child.session === shell.session);
  const crowd = largest(groupBy(alike, (child) => memberships.get(child)?.key).values(), (group) => group.length) ?? [];
  const theirs = crowd[0] && memberships.get(crowd[0]);
  if (theirs && crowd.length >= CROWD) memberships.set(shell, theirs);
}
