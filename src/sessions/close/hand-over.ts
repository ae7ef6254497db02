// Finds the conversation of a session that is about to be closed, so that it can be resumed or handed over.

import { existsSync } from 'node:fs';
import { CLIENTS } from '../../clients/index.ts';
import { instanceIdOf } from '../../process/facts.ts';
import type { Home } from '../../store/home.ts';
import { emptyThread, readThread, readThreads } from '../continuity/store.ts';
import { isEmpty, refreshed, type Thread } from '../continuity/thread.ts';
import type { OpenSession } from '../open-session.ts';

/** Fills in the id, folder and transcript from what the session's own hooks reported, where the scan could not tell. */
export function withHookFacts(home: Home, session: OpenSession, others: OpenSession[]): OpenSession {
  // Under a host, an id that is left out is in doubt.
  if (session.served && session.transcript) return session;
  if (session.sessionId && session.cwd && session.transcript && existsSync(session.transcript)) return session;
  // A session that it started is in its tree, and has a thread of its own.
  const { members } = session.tree;
  const nested = others.filter(({ process }) => members.some(({ pid }) => pid === process.pid));
  const theirs = new Set(nested.flatMap(({ tree }) => tree.members.map(({ pid }) => pid)));
  const isOwn = (instanceId: string): boolean =>
    members.some(
      ({ pid, kind, identity }) => kind === 'agent' && !theirs.has(pid) && instanceIdOf(identity) === instanceId,
    );
  const thread = session.sessionId
    ? readThread(home, session.client, session.sessionId)
    : readThreads(home).find(({ client, holder }) => client === session.client && holder && isOwn(holder));
  if (!thread) {
    const { client, transcript, sessionId } = session;
    return { ...session, sessionId: sessionId ?? (transcript && CLIENTS[client].transcripts?.sessionIdOf(transcript)) };
  }
  return {
    ...session,
    sessionId: thread.sessionId,
    cwd: thread.cwd,
    transcript: thread.transcriptPath ?? session.transcript,
  };
}

/** The session's thread as of now. Nothing when it has said nothing, or its transcript cannot be found. */
export function threadOfSession(home: Home, session: OpenSession, now: number): Thread | undefined {
  const { client, cwd, transcript, process, sessionId = `pid-${process.pid}` } = session;
  if (!cwd) return undefined;
  const saved = readThread(home, client, sessionId) ?? emptyThread(client, sessionId, cwd);
  const thread = refreshed({ ...saved, savedAt: now, transcriptPath: transcript, takenBy: undefined });
  return isEmpty(thread) ? undefined : thread;
}
