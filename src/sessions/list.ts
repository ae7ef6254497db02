import type { ProcessReading } from '../core/snapshot.ts';
import { SECOND_MS } from '../core/units.ts';
import { ownUid } from '../process/facts.ts';
import { memoryOf } from '../process/tree.ts';
import type { Home } from '../store/home.ts';
import { readStatus } from '../store/light/status.ts';
import { inToldFolder, stopCommandOf, withHostedThread } from './hosts.ts';
import { type Scan, type ScanOptions, scanOrRefuse } from './one-off-scan.ts';
import type { OpenSession } from './open-session.ts';

/** Linux derives a start time from the clock, so two readings of it can differ a little. */
const START_DRIFT_MS = 2 * SECOND_MS;

function growthReader(home: Home): (process: ProcessReading) => number | undefined {
  const status = readStatus(home);
  const watched = status?.source === 'live' ? status.sessions : [];
  return ({ pid, startedAt }) =>
    watched.find((one) => one.pid === pid && Math.abs((one.startedAt ?? 0) - startedAt) <= START_DRIFT_MS)
      ?.growthBytesPerHour;
}

export interface Listing {
  sessions: OpenSession[];
  scan: Scan;
}

/** The user's open sessions and hosts, the largest first. Starts no client, and needs no monitor. */
export async function listSessions(home: Home, options?: ScanOptions): Promise<Listing> {
  const scan = await scanOrRefuse(home, undefined, options);
  const growthOf = growthReader(home);
  const listed = scan.details.flatMap((session): OpenSession | [] => {
    const root = scan.processes.find(({ pid }) => pid === session.pid);
    if (!root || root.uid !== ownUid()) return [];
    const tree = scan.treeOf(root);
    return {
      ...inToldFolder(session),
      process: root,
      tree,
      memoryBytes: memoryOf(tree.whole),
      growthBytesPerHour: growthOf(root),
      mcpServers: scan.mcpServers.get(root.pid) ?? [],
      stopCommand: session.isHost ? stopCommandOf(session, scan) : undefined,
    };
  });
  const complete = listed.map((one) => withHostedThread(one, listed, scan));
  return { sessions: complete.sort((a, b) => b.memoryBytes - a.memoryBytes), scan };
}
