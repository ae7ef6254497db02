// What `sessions` advises below its table.

import { CLIENTS, clientTitle } from '../clients/index.ts';
import { sessionLabel } from '../clients/session-names.ts';
import { groupBy } from '../core/lists.ts';
import { quoteName } from '../core/safe-text.ts';
import { idleMsOf } from '../core/session.ts';
import type { ProcessReading } from '../core/snapshot.ts';
import { formatBytes, formatDuration, MINUTE_MS, MiB, plural } from '../core/units.ts';
import { memoryOf } from '../process/tree.ts';
import type { Config } from '../store/config/schema.ts';
import { closeCommand, isWorthClosing } from '../verdict/fixes.ts';
import { uncompactedSince } from './conversation.ts';
import { heldBy, isAnothers, type OpenSession } from './open-session.ts';

type Settings = Config['sessions'];

export interface Advice {
  kind: 'too-many' | 'compact' | 'leak' | 'global-mcp';
  pids: number[];
  text: string;
  command?: string;
}

/** A guess at what sessions may hold together. The rest is for their next builds, the system and the person's apps. */
const SESSIONS_SHARE_OF_RAM = 0.5;
/** Compaction is due at `compactAfter`, and overdue this much later. */
const OVERDUE_MS = 30 * MINUTE_MS;
/** Shared among the transcripts of one listing. */
const SEARCH_BYTES = 32 * MiB;

function tooMany(sessions: OpenSession[], ramBytes: number, { max }: Settings, now: number): Advice[] {
  const haveRoom = (open: OpenSession[]): boolean =>
    max ? open.length <= max : open.length <= 1 || heldBy(open) <= SESSIONS_SHARE_OF_RAM * ramBytes;
  if (haveRoom(sessions)) return [];
  const idleMs = (session: OpenSession): number => idleMsOf(session, now) ?? 0;
  const judged = (reading: ProcessReading): { reading: ProcessReading; isSession: boolean } => ({
    reading,
    isSession: sessions.some(({ process }) => process === reading),
  });
  const idle = sessions
    .filter((one) => !isAnothers(one, sessions) && isWorthClosing(one, now, one.tree.members.map(judged)))
    .sort((a, b) => idleMs(b) - idleMs(a));
  const idlest = idle.filter((_, n) => !haveRoom(sessions.filter((session) => !idle.slice(0, n).includes(session))));
  const pids = idlest.map(({ process }) => process.pid);
  const limit = max
    ? `sessions.max is ${max}`
    : `hold ${formatBytes(heldBy(sessions))} of ${formatBytes(ramBytes)} of RAM`;
  const text = `${plural(sessions.length, 'session')} are open, and ${limit}.`;
  if (pids.length === 0) return [{ kind: 'too-many', pids, text: `${text} Start no more until some have finished.` }];
  const frees = formatBytes(memoryOf(idlest.flatMap(({ tree }) => tree.members)));
  return [{ kind: 'too-many', pids, text: `${text} Closing the idlest frees ${frees}.`, command: closeCommand(pids) }];
}

function leaks(sessions: OpenSession[], { leakPerHour }: Settings): Advice[] {
  return sessions.flatMap((session) => {
    const { growthBytesPerHour: growth = 0, memoryBytes, process } = session;
    if (growth <= 0 || growth < leakPerHour) return [];
    const text = `${sessionLabel(session)} grows by ${formatBytes(growth)} an hour and holds ${formatBytes(memoryBytes)}.`;
    if (session.isHost) {
      const { stopCommand: command } = session;
      const step = `It is a server that ${clientTitle(session.client)} sessions share${command ? ', and none uses it now' : ': to stop it would end their work'}.`;
      return { kind: 'leak', pids: [process.pid], text: `${text} ${step}`, command };
    }
    const step = 'Close it and resume it to get that back.';
    return { kind: 'leak', pids: [process.pid], text: `${text} ${step}`, command: closeCommand([process.pid]) };
  });
}

function uncompacted(sessions: OpenSession[], { compactAfter }: Settings, now: number): Advice[] {
  // Nobody is there to compact a session that has sat idle for all that time.
  const inUse = sessions.filter(
    (session) => now - session.process.startedAt >= compactAfter && (idleMsOf(session, now) ?? 0) < compactAfter,
  );
  return inUse.flatMap((session) => {
    const { client, transcript, process } = session;
    const horizon = now - compactAfter - OVERDUE_MS;
    const since = transcript && uncompactedSince(client, transcript, horizon, Math.ceil(SEARCH_BYTES / inUse.length));
    const forMs = since ? now - Math.max(since, process.startedAt) : 0;
    if (forMs < compactAfter) return [];
    const isOverdue = forMs >= compactAfter + OVERDUE_MS;
    const span = isOverdue ? `over ${formatDuration(compactAfter + OVERDUE_MS)}` : formatDuration(forMs);
    const step = `Type ${CLIENTS[client].sessions.slashCommands.compact} in it ${isOverdue ? 'now' : 'at its next pause'}.`;
    return {
      kind: 'compact',
      pids: [process.pid],
      text: `${sessionLabel(session)} has run ${span} without compacting. ${step}`,
    };
  });
}

function globalServers(sessions: OpenSession[], { heavyMcp }: Settings): Advice[] {
  const servers = sessions.flatMap(({ client, mcpServers }) =>
    mcpServers.flatMap((server) => (server.isGlobal ? { ...server, client } : [])),
  );
  return [...groupBy(servers, ({ client, name }) => `${client} ${name}`).values()].flatMap((copies) => {
    const { client, name } = copies[0] as (typeof copies)[number];
    const bytes = memoryOf(copies);
    if (bytes < heavyMcp) return [];
    const cost = `${formatBytes(bytes)} in ${plural(copies.length, 'copy', 'copies')}`;
    const text = `Every ${clientTitle(client)} session starts the MCP server ${quoteName(name, 64)}: ${cost}.`;
    const step = `In each project that does not need it, ${CLIENTS[client].sessions.mcp?.switchOff}. That ends any job that it runs.`;
    return { kind: 'global-mcp', pids: copies.map(({ pid }) => pid), text: `${text} ${step}` };
  });
}

export function adviceOn(sessions: OpenSession[], ramBytes: number, settings: Settings, now: number): Advice[] {
  const closable = sessions.filter(({ isHost }) => !isHost);
  return [
    ...tooMany(closable, ramBytes, settings, now),
    ...leaks(sessions, settings),
    ...globalServers(sessions, settings),
    ...uncompacted(sessions, settings, now),
  ];
}
