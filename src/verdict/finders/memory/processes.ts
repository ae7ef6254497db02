import { groupBy } from '../../../core/lists.ts';
import type { Machine } from '../../../core/snapshot.ts';
import { GiB, MINUTE_MS, MiB } from '../../../core/units.ts';
import {
  dominantMember,
  type Group,
  hasKind,
  labelOf,
  leadersOf,
  makeGroup,
  mergeGroups,
} from '../../../signals/groups.ts';
import type { Observation, WatchedProcess } from '../../../signals/observation.ts';
import { hourGain, isGrowing } from '../../../signals/usage.ts';
import { fixFor, isCrowd } from '../../fixes.ts';
import { describeSize } from '../../wording.ts';
import { blameGroup, type GroupedObservation } from '../finder.ts';
import { type Candidate, EASE, memoryScore } from './candidate.ts';

/** Shares of RAM from which a living session's command, and one of its builds or tests, can be the cause alone. */
const RUNAWAY_SHARE = { tool: 0.1, work: 0.25 };
/** With this much available, a living session's command still has room to finish. A Mac that swaps shows about 15%. */
const ROOM = { share: 0.2, bytes: 8 * GiB };
/** A program takes what it needs when it starts. One that still grows at this age leaks. */
const LEAK_AGE_MS = 10 * MINUTE_MS;
/** The share of RAM that a group must have gained to take the blame off a steady one. */
const REAL_GAIN_SHARE = 0.02;
/** The person is not asked to end anything smaller. */
const MIN_FOREIGN_BYTES = 64 * MiB;

const isLeftWanted = ({ members }: Group): boolean =>
  members.every(({ standing, session }) => standing === 'wanted' && session);

/** `isForecast`: the alert is about growth, so what stands still is no answer to it, unless nobody wants it. */
export function processCandidates(observation: GroupedObservation, isForecast = false): Candidate[] {
  const { machine, groups } = observation;
  const mostGained = groups.reduce((most, group) => Math.max(most, hourGain(group.usage)), 0);
  const isOutgrown = (group: Group): boolean =>
    !isGrowing(group.usage) && mostGained > Math.max(2 * hourGain(group.usage), REAL_GAIN_SHARE * machine.ramBytes);
  return [...groups.map((group) => withoutBystanders(group, machine)), ...sharedMcpServers(groups)]
    .filter(({ role, usage }) => role !== 'foreign' || usage.bytes >= MIN_FOREIGN_BYTES)
    .filter((group) => !isForecast || group.role === 'leftover' || !isOutgrown(group))
    .map((group) => {
      const { role, usage, members } = group;
      return {
        // A model takes its memory at once and then stays, so its growth does not add to its rank.
        score: hasKind(group, 'model')
          ? EASE.model * usage.bytes
          : memoryScore(usage, isLeftWanted(group) ? EASE.leftWanted : EASE[role]),
        members,
        blame: (isTop) => {
          const isCause =
            isTop && !isOutgrown(group) && isRunaway(group, groups, machine) && !mayYetFit(group, observation);
          return blameGroup(group, machine.uid, describeSize(usage), fixFor(group, isCause));
        },
      };
    });
}

/** Whether the group alone is the cause of the shortage. */
function isRunaway(group: Group, groups: Group[], { ramBytes }: Machine): boolean {
  const { role, usage, members } = group;
  if (role === 'work') return members.length === 1 && isGrowing(usage) && usage.bytes >= RUNAWAY_SHARE.work * ramBytes;
  const isAlone = hasKind(group, 'search') || !isCrowd(group);
  const isLargest = groups.every((other) => other.usage.bytes <= usage.bytes);
  return role !== 'mcp' && isAlone && (usage.bytes >= RUNAWAY_SHARE.tool * ramBytes || (isGrowing(usage) && isLargest));
}

/**
 * Growth alone does not show whether a job is about to level off, so it is spared while there is room. A build always
 * ends, and gets more room. A search is cheap to repeat, and an old job that still grows leaks: they get none.
 */
function mayYetFit(group: Group, { at, machine, readings }: Observation): boolean {
  const { members, usage } = group;
  const isOld = members.some(({ reading }) => at - reading.startedAt >= LEAK_AGE_MS);
  if (hasKind(group, 'search') || (isOld && !hasKind(group, 'build') && isGrowing(usage))) return false;
  const availableBytes = readings.memory?.availableBytes ?? 0;
  const hasRoom = availableBytes > Math.min(ROOM.share * machine.ramBytes, ROOM.bytes);
  return hasRoom && (hasKind(group, 'build') || availableBytes > Math.min(usage.bytes, ROOM.bytes));
}

/** When one worker of a session's work has blown up, the rest of that work is not to blame. */
function withoutBystanders(group: Group, { ramBytes }: Machine): Group {
  const dominant = group.role === 'work' ? dominantMember(group) : undefined;
  if (!dominant || dominant.bytes < RUNAWAY_SHARE.work * ramBytes) return group;
  return makeGroup(`${group.key}/${dominant.reading.pid}`, 'work', [dominant]);
}

/** One server that every session starts, seen as a whole. */
function sharedMcpServers(groups: Group[]): Group[] {
  const modest = groups.filter((group) => group.role === 'mcp' && !isCrowd(group));
  return [...groupBy(modest, ({ members }) => labelOf(leadersOf(members)[0] as WatchedProcess))]
    .filter(([, copies]) => copies.length > 1)
    .map(([label, copies]) => mergeGroups(`mcp/${label}`, 'mcp', copies));
}
