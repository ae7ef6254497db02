import { groupBy, median, sumOf } from '../core/lists.ts';
import type { ProcessReading } from '../core/snapshot.ts';
import { HOUR_MS, SECOND_MS } from '../core/units.ts';
import { memoryOf } from '../process/tree.ts';
import type { Observation, WatchedSession } from '../signals/observation.ts';
import type { Trend } from '../signals/trend.ts';
import { treeWalker } from './members.ts';

export interface SessionUsage
  extends Pick<WatchedSession, 'pid' | 'startedAt' | 'client' | 'project' | 'lastActiveAt'> {
  /** The session's own process, and all that it started, other agents included. */
  tree: ProcessReading[];
  bytes: number;
  cores: number;
  /** Over the last hour or so. Left out until the session has been watched for 10 minutes. */
  growthBytesPerHour?: number;
  /** It runs in a terminal that another session started, whose size includes its own. */
  isInner?: boolean;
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
  const living = processes.filter(({ session }) => session && !session.ended);
  if (living.length === 0) return [];
  const treeOf = treeWalker({ processes: processes.map(({ reading }) => reading), kept: [], terminals: new Map() });
  const usages = Array.from(
    groupBy(living, (watched) => watched.session as WatchedSession),
    ([{ pid, startedAt, client, project, lastActiveAt, trend }, own]) => {
      const readings = own.map(({ reading }) => reading);
      // A host's conversation has no process of its own, only commands.
      const root = readings.find((one) => one.pid === pid);
      const tree = root ? treeOf(root).whole : readings;
      const [bytes, cores] = [memoryOf(tree), sumOf(own, (watched) => watched.cores)];
      return {
        pid,
        startedAt,
        client,
        project,
        lastActiveAt,
        tree,
        bytes,
        cores,
        growthBytesPerHour: growthPerHour(trend),
      };
    },
  );
  const isInner = (inner: SessionUsage): boolean =>
    usages.some((outer) => outer !== inner && outer.tree.some(({ pid }) => pid === inner.pid));
  return usages.map((one) => (isInner(one) ? { ...one, isInner: true } : one)).sort((a, b) => b.bytes - a.bytes);
}
