import { largest } from '../../../core/lists.ts';
import { GiB, MINUTE_MS } from '../../../core/units.ts';
import {
  byProgram,
  CROWD,
  type Group,
  hasKind,
  isBuildOrTest,
  labelOf,
  makeGroup,
  mergeGroups,
} from '../../../signals/groups.ts';
import type { Observation, WatchedProcess } from '../../../signals/observation.ts';
import { isGrowing } from '../../../signals/usage.ts';
import { onlyCopies } from '../../copies.ts';
import { fixFor, isCrowd, isSearch, isUnwanted } from '../../fixes.ts';
import { describeSize } from '../../wording.ts';
import { blameGroup, type GroupedObservation, isMainShare } from '../finder.ts';
import { type Candidate, EASE, memoryScore } from './candidate.ts';
import { isLeftWanted, likeLeakers, withLeakersJoined, withLeftServersJoined } from './together.ts';

/** Shares of RAM from which a living session's command, and one of its builds or tests, can be the cause alone. */
const RUNAWAY_SHARE = { tool: 0.1, work: 0.25 };
/** With this much available, a living session's command still has room to finish. A Mac that swaps shows about 15%. */
const ROOM = { share: 0.2, bytes: 8 * GiB };
/** A program takes what it needs when it starts. One that still grows at this age leaks. */
const LEAK_AGE_MS = 10 * MINUTE_MS;

const isOld = ({ members }: Group, at: number): boolean =>
  members.some(({ reading }) => at - reading.startedAt >= LEAK_AGE_MS);

export function processCandidates(observation: GroupedObservation): Candidate[] {
  const { machine, groups } = observation;
  const causes = withLeakersJoined(withLeftServersJoined(groups)).map((group) => withoutBystanders(group, observation));
  return [...causes, ...sharedMcpServers(groups)].map((group) => {
    const { role, usage, members } = group;
    return {
      // A model takes its memory at once and then stays, so its growth does not add to its rank.
      score: hasKind(group, 'model')
        ? EASE.model * usage.bytes
        : memoryScore(usage, isLeftWanted(group) ? EASE.leftWanted : EASE[role]),
      size: usage,
      sort: isUnwanted(group) ? 'unwanted' : role === 'work' || role === 'tool' ? 'command' : undefined,
      members,
      blame: (isMain) => {
        const isCause = isMain && isRunaway(group, observation) && !mayYetFit(group, observation);
        const runaway = isCause && onlyCopies(group, ({ bytes }) => bytes);
        const blamed = runaway || group;
        return blameGroup(blamed, machine.uid, describeSize(blamed.usage), fixFor(blamed, !!runaway));
      },
    };
  });
}

/** Whether the group alone is the cause of the shortage. */
function isRunaway(group: Group, observation: GroupedObservation): boolean {
  const { role, usage } = group;
  if (role === 'work') return isBlownUp(group, observation) && group.members.every(isGrowing);
  const isAlone = isSearch(group) || !isCrowd(group);
  const isLargest = observation.groups.every((other) => other.usage.bytes <= usage.bytes);
  const isLarge = usage.bytes >= RUNAWAY_SHARE.tool * observation.machine.ramBytes;
  return role !== 'mcp' && isAlone && (isLarge || (isGrowing(usage) && isLargest));
}

/** One huge worker, or a few like ones. Young compilers side by side are only a parallel build, and many are a fan-out. */
function isBlownUp(group: Group, { at, machine }: Observation): boolean {
  const { members, usage } = group;
  const bar = RUNAWAY_SHARE.work * machine.ramBytes;
  if (members.length === 1) return usage.bytes >= bar;
  if (members.length >= CROWD || usage.bytes < bar || !members.every(isBuildOrTest)) return false;
  const mayLeak = isOld(group, at) || members.some(({ reading, bytes }) => reading.kind === 'test' && bytes >= bar);
  return mayLeak && leakersAmong(members).length === members.length;
}

function leakersAmong(members: WatchedProcess[]): WatchedProcess[] {
  const giant = largest(members, ({ bytes }) => bytes) as WatchedProcess;
  const like = members.filter((member) => labelOf(member) === labelOf(giant));
  return isGrowing(giant) ? likeLeakers(like, (member) => member) : [giant];
}

/**
 * Growth alone does not show whether a job is about to level off, so it is spared while there is room. A build always
 * ends, and gets more room. A search is cheap to repeat, and an old job that still grows leaks: they get none.
 */
function mayYetFit(group: Group, { at, machine, readings }: Observation): boolean {
  const { usage } = group;
  if (isSearch(group) || (isOld(group, at) && !hasKind(group, 'build') && isGrowing(usage))) return false;
  const availableBytes = readings.memory?.availableBytes ?? 0;
  const hasRoom = availableBytes > Math.min(ROOM.share * machine.ramBytes, ROOM.bytes);
  return hasRoom && (hasKind(group, 'build') || availableBytes > Math.min(usage.bytes, ROOM.bytes));
}

/** When some workers of a session's work have blown up, the rest of that work is not to blame. */
function withoutBystanders(group: Group, observation: Observation): Group {
  if (group.role !== 'work') return group;
  const leakers = leakersAmong(group.members);
  if (leakers.length === 0 || leakers.length === group.members.length) return group;
  // Which of them is the largest changes from scan to scan.
  const eldest = largest(leakers, ({ reading }) => -reading.startedAt) as WatchedProcess;
  const blamed = makeGroup(`${group.key}/${eldest.reading.pid}`, 'work', leakers);
  return isMainShare(blamed.usage.bytes, group.usage.bytes) && isBlownUp(blamed, observation) ? blamed : group;
}

/** One server that every session starts, seen as a whole. */
function sharedMcpServers(groups: Group[]): Group[] {
  const modest = groups.filter((group) => group.role === 'mcp' && !isCrowd(group));
  return [...byProgram(modest)]
    .filter(([, copies]) => copies.length > 1)
    .map(([key, copies]) => mergeGroups(key, 'mcp', copies));
}
