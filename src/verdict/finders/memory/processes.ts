import { groupBy } from '../../../model/lists.ts';
import type { Host } from '../../../model/snapshot.ts';
import { dominantMember, type Group, labelOf, leadersOf, makeGroup, mergeGroups } from '../../../signals/groups.ts';
import type { WatchedProcess } from '../../../signals/observation.ts';
import { recentGain } from '../../../signals/usage.ts';
import { accuse } from '../../accuse.ts';
import { fixFor, isCrowd } from '../../fixes.ts';
import { describeSize } from '../../wording.ts';
import { type Candidate, EASE, memoryScore } from './candidate.ts';

/** Shares of RAM from which a living session's command, and one of its builds or tests, can be the cause alone. */
const RUNAWAY_SHARE = { tool: 0.1, work: 0.25 };

export function processCandidates(groups: Group[], host: Host): Candidate[] {
  return [...groups.map((group) => withoutBystanders(group, host)), ...sharedMcpServers(groups)].map((group) => {
    const { role, usage, members } = group;
    // A model takes its memory at once and then stays, so its growth says nothing.
    const isModel = members.some(({ reading }) => reading.kind === 'model');
    return {
      score: isModel ? EASE.model * usage.bytes : memoryScore(usage, EASE[role]),
      members,
      accuse: (isLeader) => {
        const fix = fixFor(group, { uid: host.uid, isRunaway: isLeader && isRunaway(group, groups, host) });
        return accuse(group, host.uid, describeSize(usage), fix);
      },
    };
  });
}

function isRunaway(group: Group, groups: Group[], { ramBytes }: Host): boolean {
  const { role, usage, members } = group;
  const isGrowing = !!recentGain(usage);
  if (role === 'work') return members.length === 1 && isGrowing && usage.bytes >= RUNAWAY_SHARE.work * ramBytes;
  const isAlone = members.some(({ reading }) => reading.kind === 'search') || !isCrowd(group);
  const isLargest = groups.every((other) => other.usage.bytes <= usage.bytes);
  return role !== 'mcp' && isAlone && (usage.bytes >= RUNAWAY_SHARE.tool * ramBytes || (isGrowing && isLargest));
}

/** When one worker of a session's work has blown up, the rest of that work is not to blame. */
function withoutBystanders(group: Group, { ramBytes }: Host): Group {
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
