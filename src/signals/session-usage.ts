import { groupBy, median, sumOf } from '../core/lists.ts';
import type { ProcessReading } from '../core/snapshot.ts';
import { HOUR_MS, SECOND_MS } from '../core/units.ts';
import type { Observation, WatchedSession } from './observation.ts';
import type { Trend } from './trend.ts';
import { totalUsage } from './usage.ts';

export interface SessionUsage
  extends Pick<WatchedSession, 'pid' | 'startedAt' | 'client' | 'project' | 'lastActiveAt'> {
  /** The session's own process, and all that it started, other agents included. */
  tree: ProcessReading[];
  bytes: number;
  cores: number;
  /** Over the last hour or so. Left out until the session has been watched for 10 minutes. */
  growthBytesPerHour?: number;
}

/**
 * Of an hour that was only partly watched, the rest is reckoned at the usual pace so far. So what a session took in one
 * step, as when it started, counts once.
 */
function growthPerHour(trend: Trend): number | undefined {
  const rate = trend.netRate();
  if (rate === null) return undefined;
  const steps = trend.points.slice(1).map(([at, bytes], index) => {
    const [lastAt = at, lastBytes = bytes] = trend.points[index] ?? [];
    return { ms: at - lastAt, pace: (bytes - lastBytes) / (at - lastAt) };
  });
  const watchedMs = Math.min(
    HOUR_MS,
    sumOf(steps, ({ ms }) => ms),
  );
  const net = rate / SECOND_MS;
  const usual = median(steps.map(({ pace }) => pace));
  // Never faster than it has changed in all, nor the other way.
  const pace = median([0, usual, net]);
  return Math.round(net * watchedMs + pace * (HOUR_MS - watchedMs));
}

/** The living sessions, the largest first. A nested agent counts to the outermost; only `sessions` lists it as well. */
export function sessionUsage({ processes }: Observation): SessionUsage[] {
  const usages: SessionUsage[] = [];
  const living = processes.filter(({ session }) => session && !session.ended);
  for (const [session, members] of groupBy(living, (watched) => watched.session as WatchedSession)) {
    const { pid, startedAt, client, project, lastActiveAt, trend } = session;
    const { bytes, cores } = totalUsage(members);
    const growthBytesPerHour = growthPerHour(trend);
    const tree = members.map((watched) => watched.reading);
    usages.push({ pid, startedAt, client, project, lastActiveAt, tree, bytes, cores, growthBytesPerHour });
  }
  return usages.sort((a, b) => b.bytes - a.bytes);
}
