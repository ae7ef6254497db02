// Codex's terminal sessions share one background server, which holds all their threads and runs their commands. It is
// the child of whichever session started first, and must not end with that one.
import { tryReadStart } from '../../host/read-start.ts';
import { KiB } from '../../model/units.ts';
import type { SessionFacts } from '../../probe/sessions/activity.ts';
import { codexSessionId, newestFirst } from '../../probe/sessions/transcripts.ts';
import type { Session } from './session.ts';

export const STOP_SERVER = 'codex app-server daemon stop';

export const sharedServerPids = (details: SessionFacts[]): number[] =>
  details.filter(({ servedTranscripts }) => servedTranscripts).map(({ pid }) => pid);

function isPersonsThreadIn(cwd: string, transcript: string): boolean {
  const header = tryReadStart(transcript, 16 * KiB) ?? '';
  // A front end's source is a word, and a subagent's is an object that names its parent.
  return header.includes(`"cwd":${JSON.stringify(cwd)}`) && !header.includes('"source":{');
}

/** Gives a terminal session its thread from the server's, by folder. With two in one folder that would be a guess. */
export function withServedThread(session: Session, sessions: Session[], transcripts: string[]): Session {
  const { cwd, process } = session;
  const isServedHere = (one: Session): boolean =>
    one.client === 'codex' && one.cwd === cwd && !one.transcript && !one.isSharedServer;
  if (!cwd || !isServedHere(session) || sessions.filter(isServedHere).length > 1) return session;
  const own = newestFirst(transcripts).find(
    ({ path, modifiedAt }) => modifiedAt >= process.startedAt && isPersonsThreadIn(cwd, path),
  );
  if (!own) return session;
  const lastActiveAt = Math.max(session.lastActiveAt ?? 0, Math.round(own.modifiedAt));
  return { ...session, transcript: own.path, sessionId: codexSessionId(own.path), lastActiveAt };
}
