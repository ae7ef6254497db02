import { isSharedServer, stopCommandOf, withServedThread } from '../clients/codex/server.ts';
import type { ClientId } from '../clients/index.ts';
import { safeName } from '../core/safe-text.ts';
import type { ProcessReading } from '../core/snapshot.ts';
import { SECOND_MS } from '../core/units.ts';
import type { Home } from '../store/home.ts';
import { readStatus } from '../store/light/status.ts';
import { readMachine } from './machine.ts';
import type { OpenSession } from './session.ts';
import { type Machine, memoryOf, treeWalker } from './tree.ts';

/** Linux derives a start time from the clock, so two readings of it can differ a little. */
const START_SLACK_MS = 2 * SECOND_MS;

function growthReader(home: Home): (process: ProcessReading) => number | undefined {
  const status = readStatus(home);
  const watched = status?.source === 'live' ? status.sessions : [];
  return ({ pid, startedAt }) =>
    watched.find((one) => one.pid === pid && Math.abs((one.startedAt ?? 0) - startedAt) <= START_SLACK_MS)
      ?.growthBytesPerHour;
}

export interface Listing {
  sessions: OpenSession[];
  machine: Machine;
}

/** The user's open sessions, the largest first. Starts no client, and needs no monitor. */
export async function listSessions(home: Home): Promise<Listing> {
  const machine = await readMachine(home);
  const { processes, sessions, details } = machine;
  const byPid = new Map(processes.map((one) => [one.pid, one]));
  const treeOf = treeWalker(machine);
  const growthOf = growthReader(home);
  const listed = details.flatMap((detail): OpenSession[] => {
    const { pid, cwd, sessionId, transcript, status, jobId, variables = {}, mcpServers } = detail;
    const root = byPid.get(pid);
    if (!root || root.uid !== process.geteuid?.()) return [];
    const servers = mcpServers.flatMap(({ pid, name, scope }) => {
      const top = byPid.get(pid);
      if (!top) return [];
      const memoryBytes = memoryOf(treeOf(top).whole);
      return { pid, name: safeName(name ?? top.tool ?? top.name, 64), isGlobal: scope === 'user', memoryBytes };
    });
    const tree = treeOf(root);
    const usage = { tree, memoryBytes: memoryOf(tree.whole), growthBytesPerHour: growthOf(root), mcpServers: servers };
    if (isSharedServer(detail)) {
      const stopCommand = stopCommandOf(detail, machine);
      return [{ process: root, client: 'codex', isSharedServer: true, stopCommand, ...usage }];
    }
    const reading = sessions.find((one) => one.pid === pid);
    if (!reading) return [];
    const { client, project, lastActiveAt } = reading;
    const job = jobId ? { id: jobId, variables } : undefined;
    return [
      {
        process: root,
        client: client as ClientId,
        project,
        lastActiveAt,
        cwd,
        sessionId,
        transcript,
        status,
        job,
        ...usage,
      },
    ];
  });
  const complete = listed.map((one) => withServedThread(one, listed, machine));
  return { sessions: complete.sort((a, b) => b.memoryBytes - a.memoryBytes), machine };
}
