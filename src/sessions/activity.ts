import { readRegistry, type SessionStatus } from '../clients/claude/registry.ts';
import { safeName } from '../core/safe-text.ts';
import type { SessionReading } from '../core/snapshot.ts';
import { fileName } from '../process/launch.ts';
import { tryStat } from '../store/files.ts';
import type { Session } from './ownership/member.ts';
import { claudeTranscriptPath, codexSessionId, geminiTranscriptPaths, newestFirst } from './transcripts.ts';

/** What is private about a session. It never enters a snapshot. */
export interface SessionFacts {
  pid: number;
  cwd?: string;
  sessionId?: string;
  transcript?: string;
  status?: SessionStatus;
  jobId?: string;
  /** Only for a host: the transcripts of the threads that it holds. */
  servedTranscripts?: string[];
}

/** What the process table adds to a session's own files. */
export interface SessionClues {
  terminal?: string;
  /** Codex: the transcripts that it has open. */
  openTranscripts: string[];
  /** Another session of this client works in the same folder. */
  sharesFolder: boolean;
}

type Findings = Omit<SessionFacts, 'pid'> & { activeAt?: number };

function findClaude(session: Session, now: number): Findings {
  const { cwd = session.folder, sessionId, status, changedAt, jobId } = readRegistry(session) ?? {};
  const [transcript] = newestFirst(cwd && sessionId ? [claudeTranscriptPath(session, cwd, sessionId)] : []);
  // An idle client still appends housekeeping to its transcript, so the status comes first.
  const activeAt = status === 'busy' ? now : ((status && changedAt) ?? transcript?.modifiedAt);
  return { cwd, sessionId, status, jobId, transcript: transcript?.path, activeAt };
}

function findCodex({ folder }: Session, { openTranscripts }: SessionClues): Findings {
  const [transcript] = openTranscripts;
  const activeAt = newestFirst(openTranscripts)[0]?.modifiedAt;
  return { cwd: folder, transcript, sessionId: transcript && codexSessionId(transcript), activeAt };
}

function findGemini(session: Session, { sharesFolder }: SessionClues): Findings {
  const [newest] = newestFirst(geminiTranscriptPaths(session));
  const own = newest && newest.modifiedAt >= session.startedAt ? newest : undefined;
  return { cwd: session.folder, transcript: sharesFolder ? undefined : own?.path, activeAt: own?.modifiedAt };
}

/** Input moves a terminal's access time and output its change time. A status line redraws, so output is a last resort. */
function terminalActiveAt(terminal: string | undefined, hasStatus: boolean): number | undefined {
  const stats = tryStat(terminal);
  return stats && Math.max(stats.atimeMs, hasStatus ? 0 : stats.mtimeMs);
}

export function projectOf(folder = ''): string | undefined {
  const name = fileName(folder);
  return name ? safeName(name) : undefined;
}

/** `lastActiveAt` is left out when nothing tells, since a guess could get a working session closed. */
export function describeSession(
  session: Session,
  clues: SessionClues,
  now: number,
): { reading?: SessionReading; facts: SessionFacts } {
  const { pid, client, startedAt } = session;
  const { activeAt, ...facts } =
    client === 'claude' ? findClaude(session, now) : (client === 'codex' ? findCodex : findGemini)(session, clues);
  if (session.isHost) return { facts: { pid, cwd: facts.cwd, servedTranscripts: clues.openTranscripts } };
  const times = [activeAt, terminalActiveAt(clues.terminal, !!facts.status)].filter((at) => at !== undefined);
  const lastActiveAt = times.length > 0 ? Math.round(Math.min(now, Math.max(startedAt, ...times))) : undefined;
  return {
    reading: { pid, client, project: projectOf(facts.cwd), lastActiveAt },
    facts: { pid, ...facts },
  };
}
