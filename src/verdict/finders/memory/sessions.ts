import { makeFix } from '../../../core/fix.ts';
import { groupBy } from '../../../core/lists.ts';
import { idleMsOf } from '../../../core/session.ts';
import { formatDuration } from '../../../core/units.ts';
import { type Group, mergeGroups } from '../../../signals/groups.ts';
import type { WatchedProcess, WatchedSession } from '../../../signals/observation.ts';
import { closeSessions, isWorthClosing } from '../../fixes.ts';
import { describeSize } from '../../wording.ts';
import { blameGroup, type GroupedObservation } from '../finder.ts';
import { type Candidate, EASE, memoryScore } from './candidate.ts';
import { isMostOf, SESSIONS_KEY, withLeakersJoined } from './together.ts';

const CLOSE_SOME = makeFix('close-session', 'mac-pressure sessions');

const sessionOf = ({ members }: Group): WatchedSession => (members[0] as WatchedProcess).session as WatchedSession;

/** The idle sessions as one, and the working ones as one, since it is seldom a single session that is large. */
export function sessionCandidates({ at, machine, groups, processes }: GroupedObservation): Candidate[] {
  const idleMs = (group: Group): number => idleMsOf(sessionOf(group), at) ?? 0;
  const bySession = groupBy(processes, ({ session }) => session);
  const sessions = groups.filter(({ role }) => role === 'session');
  const idle = sessions.filter((group) => isWorthClosing(sessionOf(group), at, bySession.get(sessionOf(group)) ?? []));
  const working = sessions.filter((group) => !idle.includes(group));
  const candidates: Candidate[] = [];
  if (idle.length > 0) {
    const idleFor = (idle.length > 1 ? 'at least ' : '') + formatDuration(Math.min(...idle.map(idleMs)));
    candidates.push(idleCandidate(idle, groups, idleFor, machine.uid));
  }
  const together = mergeGroups(SESSIONS_KEY, 'session', working);
  const hasOneCause = withLeakersJoined(working).some(({ usage }) => isMostOf(usage, [together.usage]));
  if (working.length > 1 && !hasOneCause) {
    candidates.push({
      size: together.usage,
      score: memoryScore(together.usage, EASE.session),
      members: together.members,
      blame: () => blameGroup(together, machine.uid, describeSize(together.usage), CLOSE_SOME),
    });
  }
  return candidates;
}

/** Closing a session also ends its MCP servers, so they count in what it gives back. */
function idleCandidate(idle: Group[], groups: Group[], idleFor: string, uid: number): Candidate {
  const owners = new Set(idle.map(sessionOf));
  const servers = groups.filter((group) => group.role === 'mcp' && owners.has(sessionOf(group)));
  const whole = mergeGroups('idle-sessions', 'session', [...idle, ...servers]);
  const listed = { ...whole, members: idle.flatMap(({ members }) => members) };
  return {
    score: memoryScore(whole.usage, EASE.idleSession),
    size: whole.usage,
    members: whole.members,
    blame: () =>
      blameGroup(
        listed,
        uid,
        `${describeSize(whole.usage)}${servers.length > 0 ? ' with MCP servers' : ''}, idle for ${idleFor}`,
        closeSessions(listed.members),
      ),
  };
}
