import { safeName } from '../core/safe-text.ts';
import { isSameSession, type SessionRef } from '../core/session.ts';
import type { SessionReading } from '../core/snapshot.ts';
import { canBeParent, walkUp } from '../process/tree.ts';
import { isUnfollowedAgent } from '../programs/catalogue.ts';
import type { WatchedProcess, WatchedSession } from './observation.ts';
import type { ProcessTracker } from './process-tracker.ts';
import type { SavedSignals } from './saved-signals.ts';
import { SPANS, Trend } from './trend.ts';

type SavedSession = SavedSignals['sessions'][number];

const sessionFrom = ({ points, ...known }: SavedSession): WatchedSession => ({
  ...known,
  ended: true,
  trend: new Trend(SPANS.last_1h, points),
});

/** Gives each process its session, and remembers an ended session for as long as anything of it remains. */
export class SessionTracker {
  private sessions: WatchedSession[];

  constructor(saved: SavedSession[] = []) {
    this.sessions = saved.map(sessionFrom);
  }

  scan(at: number, processes: ProcessTracker, readings: SessionReading[]): void {
    const listed = new Map(readings.map((reading) => [reading.thread ?? reading.pid, reading]));
    const bytesOf = new Map<WatchedSession, number>();
    processes.list.forEach((watched) => {
      const session = this.sessionOf(watched, processes.byPid, listed);
      watched.session = session;
      watched.isSession = watched.reading.kind === 'agent' && listed.has(watched.reading.pid);
      if (session) bytesOf.set(session, (bytesOf.get(session) ?? 0) + watched.bytes);
    });
    for (const [session, bytes] of bytesOf) session.trend.add(at, bytes);
    this.sessions = [...bytesOf.keys()];
  }

  save(): SavedSession[] {
    return this.sessions.map(({ pid, thread, startedAt, client, project, trend }) => ({
      pid,
      thread,
      startedAt,
      client,
      project,
      points: trend.points,
    }));
  }

  private sessionOf(
    watched: WatchedProcess,
    byPid: Map<number, WatchedProcess>,
    listed: Map<number | string, SessionReading>,
  ): WatchedSession | undefined {
    watched.isGuessed = false;
    if (watched.reading.owner === undefined && watched.reading.kind !== 'agent') return undefined;
    // An agent may have been started by another, and the outermost one counts.
    const owned = walkUp(watched, (one) => livingOwner(one, byPid));
    const top = owned.pop() as WatchedProcess;
    watched.isGuessed = owned.some(({ reading }) => reading.ownerGuessed);
    const { pid, startedAt, kind, zombie, owner, thread } = top.reading;
    if (top !== watched && kind === 'host') {
      const thread = owned.at(-1)?.reading.thread;
      const session = this.livingSession({ pid, thread }, startedAt, listed.get(thread ?? pid));
      session.isHosted = true;
      return session;
    }
    // No command of ours can close an agent whose sessions are not followed.
    const isFollowed = listed.has(pid) || !isUnfollowedAgent(top.reading.tool);
    if (top !== watched || (kind === 'agent' && !zombie && isFollowed))
      return this.livingSession({ pid }, startedAt, listed.get(pid));
    if (owner === undefined || owner === pid) return undefined;
    // A trace may list a session and leave out its process.
    if (listed.has(owner) && !byPid.has(owner)) return this.livingSession({ pid: owner }, undefined, listed.get(owner));
    const session = this.findOrAdd({ pid: owner, thread }, (known) => (known.startedAt ?? 0) <= startedAt);
    session.ended = true;
    return session;
  }

  private livingSession(
    ref: SessionRef,
    startedAt: number | undefined,
    reading: SessionReading | undefined,
  ): WatchedSession {
    const session = this.findOrAdd(ref, (known) => known.startedAt === startedAt, startedAt);
    session.ended = false;
    if (reading) {
      session.client = reading.client;
      session.lastActiveAt = reading.lastActiveAt;
      session.status = reading.status;
      if (reading.project && reading.project !== session.project) session.project = safeName(reading.project);
    }
    return session;
  }

  private findOrAdd(ref: SessionRef, fits: (known: WatchedSession) => boolean, startedAt?: number): WatchedSession {
    const known = this.sessions.find((session) => isSameSession(session, ref) && fits(session));
    if (known) return known;
    const session = sessionFrom({ ...ref, startedAt, points: [] });
    this.sessions.push(session);
    return session;
  }
}

function livingOwner({ reading }: WatchedProcess, byPid: Map<number, WatchedProcess>): WatchedProcess | undefined {
  if (reading.owner === undefined || reading.owner === reading.pid) return undefined;
  const owner = byPid.get(reading.owner);
  return owner && !owner.reading.zombie && canBeParent(owner.reading, reading) ? owner : undefined;
}
