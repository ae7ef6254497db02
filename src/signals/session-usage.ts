import { groupBy } from '../core/lists.ts';
import type { ProcessReading } from '../core/snapshot.ts';
import { HOUR_MS, SECOND_MS } from '../core/units.ts';
import type { Observation, WatchedSession } from './observation.ts';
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

/** The living sessions, the largest first. */
export function sessionUsage({ processes }: Observation): SessionUsage[] {
  const usages: SessionUsage[] = [];
  for (const [session, members] of groupBy(processes, (watched) => watched.session)) {
    if (!session || session.ended) continue;
    const { pid, startedAt, client, project, lastActiveAt, trend } = session;
    const { bytes, cores } = totalUsage(members);
    const rate = trend.netRate();
    const growthBytesPerHour = rate === null ? undefined : Math.round((rate * HOUR_MS) / SECOND_MS);
    const tree = members.map((watched) => watched.reading);
    usages.push({ pid, startedAt, client, project, lastActiveAt, tree, bytes, cores, growthBytesPerHour });
  }
  return usages.sort((a, b) => b.bytes - a.bytes);
}
