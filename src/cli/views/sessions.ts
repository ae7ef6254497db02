import { CLIENT_IDS, clientTitle } from '../../clients/index.ts';
import { eitherOf } from '../../core/lists.ts';
import { idleMsOf } from '../../core/session.ts';
import { formatBytes, formatDuration, MiB, plural } from '../../core/units.ts';
import type { Advice } from '../../sessions/advice.ts';
import { heldBy, type OpenSession } from '../../sessions/open-session.ts';
import { tableLines } from './table.ts';

const UNKNOWN = '?';

function growthText(bytesPerHour: number | undefined): string {
  if (bytesPerHour === undefined) return UNKNOWN;
  return Math.abs(bytesPerHour) < MiB ? '0' : `${bytesPerHour > 0 ? '+' : ''}${formatBytes(bytesPerHour)}`;
}

function rowOf(session: OpenSession, now: number): string[] {
  const idleMs = idleMsOf(session, now);
  const idle = idleMs === undefined ? UNKNOWN : formatDuration(idleMs);
  return [
    String(session.process.pid),
    session.client,
    session.isHost ? '(shared server)' : (session.project ?? UNKNOWN),
    formatDuration(now - session.process.startedAt),
    session.status === 'busy' ? 'working' : idle,
    formatBytes(session.memoryBytes),
    growthText(session.growthBytesPerHour),
    session.mcpServers.map(({ name, memoryBytes }) => `${name} ${formatBytes(memoryBytes)}`).join(', ') || '-',
  ];
}

export async function listingText(sessions: OpenSession[], advice: Advice[], now: number): Promise<string> {
  if (sessions.length === 0) return `No ${eitherOf(CLIENT_IDS.map(clientTitle))} session is open.`;
  const header = ['PID', 'CLIENT', 'PROJECT', 'AGE', 'IDLE', 'MEMORY', 'PER HOUR', 'MCP SERVERS'];
  const isGrowthUnknown = sessions.every(({ growthBytesPerHour }) => growthBytesPerHour === undefined);
  return [
    ...(await tableLines([header, ...sessions.map((session) => rowOf(session, now))], [0, 3, 4, 5, 6])),
    '',
    `${plural(sessions.filter(({ isHost }) => !isHost).length, 'session')}, ${formatBytes(heldBy(sessions))} in all.` +
      (isGrowthUnknown ? ' Growth shows once the monitor has watched them for a while.' : ''),
    ...advice.map(({ text, command }) => `\n${text}${command ? `\n  ${command}` : ''}`),
  ].join('\n');
}

/** For when the processes cannot be read: null, so that a script does not take it for an empty list. */
export const unseenJson = (error: string, now: number): string =>
  JSON.stringify({ v: 1, at: now, memoryBytes: null, sessions: null, advice: [], error });

export function listingJson(sessions: OpenSession[], advice: Advice[], now: number): string {
  const listed = sessions.map((session) => ({
    pid: session.process.pid,
    client: session.client,
    project: session.project ?? null,
    isSharedServer: session.isHost ?? false,
    status: session.status ?? null,
    startedAt: Math.round(session.process.startedAt),
    ageMs: Math.max(0, Math.round(now - session.process.startedAt)),
    lastActiveAt: session.lastActiveAt ?? null,
    idleMs: idleMsOf(session, now) ?? null,
    memoryBytes: session.memoryBytes,
    processCount: session.tree.whole.length,
    growthBytesPerHour: session.growthBytesPerHour ?? null,
    mcpServers: session.mcpServers,
  }));
  return JSON.stringify({ v: 1, at: now, memoryBytes: heldBy(sessions), sessions: listed, advice });
}
