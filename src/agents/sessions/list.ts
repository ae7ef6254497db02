import type { Home } from '../../host/home.ts';
import { readSilences } from '../../host/silences.ts';
import { readStatus } from '../../host/status.ts';
import { safeName } from '../../model/safe-text.ts';
import type { ProcessReading, SessionReading } from '../../model/snapshot.ts';
import { SECOND_MS } from '../../model/units.ts';
import { scanProcesses } from '../../probe/scan.ts';
import { sharedServerPids, withServedThread } from './codex-server.ts';
import type { Session } from './session.ts';
import { memoryOf, treeWalker } from './tree.ts';

/** Linux derives a start time from the clock, so two readings of it can differ a little. */
const START_SLACK_MS = 2 * SECOND_MS;

function growthReader(home: Home): (process: ProcessReading) => number | undefined {
  const status = readStatus(home);
  const watched = status?.source === 'live' ? status.sessions : [];
  return ({ pid, startedAt }) =>
    watched.find((one) => one.pid === pid && Math.abs((one.startedAt ?? 0) - startedAt) <= START_SLACK_MS)
      ?.growthBytesPerHour;
}

/** The user's open sessions, the largest first. Starts no client, and needs no monitor. */
export async function listSessions(home: Home): Promise<Session[]> {
  const { processes, sessions, details } = await scanProcesses(home);
  const sharedPids = sharedServerPids(details);
  const byPid = new Map(processes.map((one) => [one.pid, one]));
  const treeOf = treeWalker(processes, readSilences(home).kept, sharedPids);
  const growthOf = growthReader(home);
  const hosts = sharedPids.map((pid): SessionReading => ({ pid, client: 'codex' }));
  const withProcess = sessions.filter(({ thread }) => !thread);
  const listed = [...withProcess, ...hosts].flatMap(({ pid, client, project, lastActiveAt }): Session[] => {
    const root = byPid.get(pid);
    if (!root || root.uid !== process.geteuid?.()) return [];
    const { cwd, sessionId, transcript, status, mcpServers = [] } = details.find((one) => one.pid === pid) ?? {};
    const servers = mcpServers.flatMap(({ pid, name, scope }) => {
      const top = byPid.get(pid);
      if (!top) return [];
      const memoryBytes = memoryOf(treeOf(top).whole);
      return { pid, name: safeName(name ?? top.tool ?? top.name, 64), isGlobal: scope === 'user', memoryBytes };
    });
    const tree = treeOf(root);
    const usage = { tree, memoryBytes: memoryOf(tree.whole), growthBytesPerHour: growthOf(root), mcpServers: servers };
    if (sharedPids.includes(pid)) return [{ process: root, client, isSharedServer: true, ...usage }];
    return [{ process: root, client, project, lastActiveAt, cwd, sessionId, transcript, status, ...usage }];
  });
  const served = details.flatMap(({ servedTranscripts = [] }) => servedTranscripts);
  return listed.map((one) => withServedThread(one, listed, served)).sort((a, b) => b.memoryBytes - a.memoryBytes);
}
