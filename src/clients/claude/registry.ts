import { join } from 'node:path';
import { KiB } from '../../core/units.ts';
import { clientFolder } from '../../sessions/folders.ts';
import type { Session } from '../../sessions/ownership/member.ts';
import { readSmallFile, tryParseJson } from '../../store/files.ts';

export type SessionStatus = 'busy' | 'idle' | 'waiting';

export interface RegistryEntry {
  sessionId?: string;
  cwd?: string;
  status?: SessionStatus;
  changedAt?: number;
  /** Of a background session. */
  jobId?: string;
}

/** On Linux our start times move with the clock, and Claude Code's do not. */
const CLOCK_SLACK_MS = 5000;

const STATUSES: unknown[] = ['busy', 'idle', 'waiting'];

/** Claude Code's own note about a living session. One that a killed session left under the same PID is older than it. */
export function readRegistry({ pid, startedAt, variables }: Session): RegistryEntry | undefined {
  const path = join(clientFolder('claude', variables), 'sessions', `${pid}.json`);
  const entry = tryParseJson(readSmallFile(path, 64 * KiB)) as Record<string, unknown> | null | undefined;
  if (entry?.pid !== pid || !(Number(entry.startedAt) >= startedAt - CLOCK_SLACK_MS)) return undefined;
  // A spare that was warmed up for the next conversation has an entry, but is no session yet.
  if (entry.spare === true) return undefined;
  const { sessionId, cwd, status, statusUpdatedAt, jobId } = entry;
  return {
    sessionId: typeof sessionId === 'string' && /^[\w-]{1,100}$/.test(sessionId) ? sessionId : undefined,
    cwd: typeof cwd === 'string' && cwd.startsWith('/') ? cwd : undefined,
    status: STATUSES.includes(status) ? (status as SessionStatus) : undefined,
    jobId: entry.kind === 'bg' && typeof jobId === 'string' && /^\w[\w-]{0,99}$/.test(jobId) ? jobId : undefined,
    changedAt: typeof statusUpdatedAt === 'number' ? statusUpdatedAt : undefined,
  };
}
