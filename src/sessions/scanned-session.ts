// Where a living session works, and when it last did.
import { CLIENTS, type ClientId, placeOf } from '../clients/index.ts';
import type { SessionProcess, SessionState } from '../clients/sessions.ts';
import { safeName } from '../core/safe-text.ts';
import { fileName, type Variables } from '../process/launch.ts';
import { tryStat } from '../store/files.ts';
import type { Owner } from './ownership/tracked-process.ts';

/** A living session or host, as one scan saw it. For the user's own eyes, never for a snapshot. */
export interface ScannedSession extends SessionState {
  pid: number;
  client: ClientId;
  project?: string;
  variables?: Variables;
  /** A host is listed for the memory that it holds, and is never closed. */
  isHost?: boolean;
  /** For a host: the transcripts of the conversations that it holds. */
  hostedTranscripts?: string[];
  /** For a host: the folders in which its commands have lately run. */
  hostedFolders?: string[];
}

type Clues = Pick<SessionProcess, 'openTranscripts' | 'sharesCwd'> & { terminal?: string };

/** Input moves a terminal's access time and output its change time. */
export function terminalActiveAt(terminal: string | undefined, by: 'input' | 'either'): number | undefined {
  const stats = tryStat(terminal);
  return stats && Math.max(stats.atimeMs, by === 'input' ? 0 : stats.mtimeMs);
}

export function projectName(cwd = ''): string | undefined {
  const name = fileName(cwd);
  return name ? safeName(name) : undefined;
}

export function describeSession(owner: Owner, { terminal, ...clues }: Clues, now: number): ScannedSession {
  const { pid, client, startedAt, cwd, variables, isHost } = owner;
  if (isHost) return { pid, client, cwd, variables, isHost, hostedTranscripts: clues.openTranscripts };
  const state = CLIENTS[client].sessions.read({ pid, startedAt, cwd, ...placeOf(client, variables), ...clues }, now);
  // A status line redraws, so output is a last resort.
  const usedAt = terminalActiveAt(terminal, state.status ? 'input' : 'either');
  const times = [state.lastActiveAt, usedAt].filter((at) => at !== undefined);
  const lastActiveAt = times.length > 0 ? Math.round(Math.min(now, Math.max(startedAt, ...times))) : undefined;
  return { ...state, pid, client, variables, project: projectName(state.cwd), lastActiveAt };
}
