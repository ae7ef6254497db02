import { groupBy, largest } from '../../model/lists.ts';
import { formatBytes, formatDuration, MINUTE_MS, MiB } from '../../model/units.ts';
import { type Group, labelOf, makeGroup, type Role } from '../../signals/groups.ts';
import type { Observation, WatchedProcess } from '../../signals/observation.ts';
import { growthPerSecond } from '../../signals/usage.ts';
import { accuse } from '../accuse.ts';
import { askPerson, CROWD, closeSessions, copiesIn, fixFor } from '../fixes.ts';
import { memoryScore } from '../memory-score.ts';
import { type Finder, leaders, type Scene, type Suspect } from '../suspect.ts';
import { describeSize, sessionsOf } from '../wording.ts';
import { findBusyWork } from './cpu.ts';
import { accuseContainers, containerGroups } from './docker.ts';

/** How much of what a group holds counts in its rank: the less its fix costs anyone, the more. */
const EASE: Record<Role | 'idle' | 'container' | 'model' | 'kernel', number> = {
  leftover: 3,
  idle: 2,
  mcp: 2,
  runner: 2,
  tool: 1.5,
  work: 1.5,
  session: 1,
  container: 0.8,
  foreign: 0.6,
  kernel: 0.3,
  model: 0.1,
};

const IDLE_MS = 10 * MINUTE_MS;
/** Shares of RAM from which a living session's command, and one of its builds or tests, can be the cause alone. */
const RUNAWAY_SHARE = { tool: 0.1, work: 0.25 };
/** With this share of RAM available, a stall comes from the work that is going on, not from what is held. */
const PLENTY_SHARE = 0.3;

interface Candidate {
  score: number;
  members: WatchedProcess[];
  accuse(isLeader: boolean): Suspect;
}

export const findMemoryCulprits: Finder = (scene, alert) => {
  const { observation, groups } = scene;
  const { readings, host } = observation;
  if (alert.chart === 'mac_pressure.kernel_memory') return [kernelCandidate(observation).accuse(true)];
  if (alert.chart === 'mac_pressure.stall' && (readings.memory?.availableBytes ?? 0) > PLENTY_SHARE * host.ramBytes) {
    return findBusyWork(scene);
  }
  const candidates =
    alert.chart === 'mac_pressure.leftovers'
      ? groups.filter(({ role }) => role === 'leftover').map((group) => groupCandidate(group, observation))
      : allCandidates(scene);
  const named = new Set<WatchedProcess>();
  return leaders(candidates, ({ score }) => score)
    .filter(({ members }) => {
      const isNews = !members.some((member) => named.has(member));
      for (const member of isNews ? members : []) named.add(member);
      return isNews;
    })
    .map((candidate, place) => candidate.accuse(place === 0));
};

function allCandidates({ observation, groups }: Scene): Candidate[] {
  const views = [...groups.map((group) => withoutBystanders(group, observation)), ...sharedMcpServers(groups)];
  return [
    ...views.map((group) => groupCandidate(group, observation)),
    ...sessionCandidates(groups, observation),
    ...containerGroups(observation).map((group) => ({
      score: memoryScore(group.usage, EASE.container),
      members: [],
      accuse: () => accuseContainers(group),
    })),
    kernelCandidate(observation),
  ];
}

function groupCandidate(group: Group, { host }: Observation): Candidate {
  const { role, usage, members } = group;
  // A model takes its memory at once and then stays, so its growth says nothing.
  const isModel = members[0]?.reading.kind === 'model';
  return {
    score: isModel ? EASE.model * usage.bytes : memoryScore(usage, EASE[role]),
    members,
    accuse: (isLeader) => {
      const fix = fixFor(group, { uid: host.uid, isRunaway: isLeader && isMemoryRunaway(group, host.ramBytes) });
      return accuse(group, host.uid, describeSize(usage), fix);
    },
  };
}

function isMemoryRunaway(group: Group, ramBytes: number): boolean {
  const { role, usage, members } = group;
  const isGrowing = growthPerSecond(usage) > 0;
  if (role === 'work') return members.length === 1 && isGrowing && usage.bytes >= RUNAWAY_SHARE.work * ramBytes;
  const isSearch = members.some(({ reading }) => reading.kind === 'search');
  const isFewEnough = isSearch || (copiesIn(group) < CROWD && !!dominantMember(group));
  return role !== 'mcp' && isFewEnough && (isGrowing || usage.bytes >= RUNAWAY_SHARE.tool * ramBytes);
}

/** The one process that holds most of the group's memory, if there is one. */
function dominantMember({ members, usage }: Group): WatchedProcess | undefined {
  const biggest = largest(members, ({ bytes }) => bytes);
  return biggest && biggest.bytes > usage.bytes / 2 ? biggest : undefined;
}

/** When one worker of a session's work has blown up, the rest of that work is not to blame. */
function withoutBystanders(group: Group, { host }: Observation): Group {
  const dominant = group.role === 'work' ? dominantMember(group) : undefined;
  if (!dominant || dominant.bytes < RUNAWAY_SHARE.work * host.ramBytes) return group;
  return makeGroup(`${group.key}/${dominant.reading.pid}`, 'work', [dominant]);
}

/** One server that every session starts, seen as a whole. */
function sharedMcpServers(groups: Group[]): Group[] {
  const modest = groups.filter((group) => group.role === 'mcp' && copiesIn(group) < CROWD);
  return [...groupBy(modest, ({ members }) => labelOf(members[0] as WatchedProcess))]
    .filter(([, copies]) => copies.length > 1)
    .map(([label, copies]) => merge(`mcp/${label}`, 'mcp', copies));
}

function merge(key: string, role: Role, groups: Group[]): Group {
  return makeGroup(
    key,
    role,
    groups.flatMap(({ members }) => members),
  );
}

/** The idle sessions as one, and the working ones as one, for when no single session is large. */
function sessionCandidates(groups: Group[], { at, host }: Observation): Candidate[] {
  const idleMs = ({ members }: Group): number => at - (members[0]?.session?.lastActiveAt ?? at);
  const sessions = groups.filter(({ role }) => role === 'session');
  const busy = new Set(groups.flatMap(({ role, members }) => (role === 'work' ? sessionsOf(members) : [])));
  const idle = sessions.filter(
    (group) => idleMs(group) >= IDLE_MS && !sessionsOf(group.members).some((s) => busy.has(s)),
  );
  const candidates: Candidate[] = [];
  if (idle.length > 0) {
    const group = merge('idle-sessions', 'session', idle);
    const owners = new Set(sessionsOf(group.members));
    const servers = groups.filter(
      ({ role, members }) => role === 'mcp' && sessionsOf(members).some((s) => owners.has(s)),
    );
    const { usage, members } = merge('', 'session', [group, ...servers]);
    const holding = `${describeSize(usage)}, idle for ${formatDuration(Math.min(...idle.map(idleMs)))}`;
    candidates.push({
      score: memoryScore(usage, EASE.idle),
      members,
      accuse: () => accuse({ ...group, usage }, host.uid, holding, closeSessions(group.members)),
    });
  }
  const working = merge(
    'working-sessions',
    'session',
    sessions.filter((group) => !idle.includes(group)),
  );
  if (sessions.length - idle.length > 1 && !dominantMember(working)) {
    const text = 'the person closes those that can wait';
    const fix = { action: 'close-session', text, command: 'mac-pressure sessions' } as const;
    candidates.push({
      score: memoryScore(working.usage, EASE.session),
      members: working.members,
      accuse: () => accuse(working, host.uid, describeSize(working.usage), fix),
    });
  }
  return candidates;
}

function kernelCandidate({ sample }: Observation): Candidate {
  const { pinned, unaccounted } = sample.charts['mac_pressure.kernel_memory'] ?? {};
  const bytes = Math.round(Math.min(pinned ?? 0, unaccounted ?? 0) * MiB);
  const text = `the kernel: ${formatBytes(bytes)} that no process explains`;
  const fix = askPerson('save work and reboot, and to look for a system update');
  return { score: EASE.kernel * bytes, members: [], accuse: () => ({ key: 'kernel', text, fix, members: [] }) };
}
