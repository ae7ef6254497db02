import { DAY_MS } from '../../core/units.ts';
import type { Member, Session } from './member.ts';

const ENDED_LIMIT = 200;

/** The sessions that are open, and those that ended lately or still own something. */
export class SessionBook {
  constructor(public all: Session[]) {}

  /** The session that this client process is: the one already on record, or a new one. */
  open({ process, nature, markers }: Member): Session | undefined {
    const { pid, instanceId, startedAt } = process;
    if (!nature.client) return undefined;
    const known = this.all.find((session) => session.instanceId === instanceId);
    if (known)
      return Object.assign(known, { startedAt, endedAt: undefined, isHost: nature.kind === 'host' || undefined });
    const session = {
      pid,
      client: nature.client,
      isHost: nature.kind === 'host' || undefined,
      instanceId,
      startedAt,
      markers,
      tokens: [],
    };
    this.all.push(session);
    return session;
  }

  /** Enters a session that is known only from the mark on what it left. */
  note(session: Session): void {
    if (!this.all.includes(session)) this.all.push(session);
  }

  /** Marks the sessions that have no process as ended, and forgets the oldest of those that own nothing. */
  review(members: Member[], now: number): void {
    for (const member of members.filter(({ isInner }) => isInner)) this.followInnerClient(member, members);
    const living = new Set(members.map(({ session }) => session));
    const owners = new Set(members.map(({ owner }) => owner));
    for (const session of this.all) if (!living.has(session)) session.endedAt ??= now;
    const recent = new Set(this.all.filter(({ endedAt }) => endedAt && now - endedAt < DAY_MS).slice(-ENDED_LIMIT));
    this.all = this.all.filter((session) => living.has(session) || owners.has(session) || recent.has(session));
  }

  /** A client that outlives its launcher carries the session on under its own PID. */
  private followInnerClient(member: Member, members: Member[]): void {
    const { owner, process } = member;
    if (!owner || process.zombie || members.some(({ session }) => session === owner)) return;
    member.session = Object.assign(owner, { pid: process.pid, instanceId: process.instanceId, endedAt: undefined });
    member.owner = undefined;
    member.isInner = false;
  }
}
