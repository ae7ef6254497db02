import { READING_LIFE_MS, type Snapshot } from '../core/snapshot.ts';
import { heldSection } from './trace-hold.ts';

/** Moves every time in the snapshot, so that ages and idle times stay what they were. */
function shifted(snapshot: Snapshot, byMs: number): Snapshot {
  const moved = { ...snapshot, at: snapshot.at + byMs };
  if (snapshot.processes) moved.processes = snapshot.processes.map((p) => ({ ...p, startedAt: p.startedAt + byMs }));
  if (snapshot.sessions) {
    moved.sessions = snapshot.sessions.map((session) =>
      session.lastActiveAt === undefined ? session : { ...session, lastActiveAt: session.lastActiveAt + byMs },
    );
  }
  return moved;
}

/** Plays a trace in real time, as if it began at the first `read`. */
export class TracePlayer {
  private readonly trace: AsyncIterator<Snapshot>;
  private upcoming: Snapshot | undefined;
  private offsetMs: number | undefined;
  private last: Snapshot;
  /** By section: the newest snapshot that had it, and the one before. */
  private readonly newest = new Map<string, [Snapshot, Snapshot | undefined]>();

  /** `first` has already been taken from `trace`. */
  constructor(first: Snapshot, trace: AsyncIterator<Snapshot>) {
    this.trace = trace;
    this.upcoming = first;
    this.last = first;
  }

  /** The snapshots that have come due, oldest first, and never none. Throws bad input at a malformed line. */
  async read(now: number): Promise<Snapshot[]> {
    this.offsetMs ??= now - this.last.at;
    const due: Snapshot[] = [];
    while (this.upcoming && this.upcoming.at + this.offsetMs <= now) {
      this.last = shifted(this.upcoming, this.offsetMs);
      for (const [section, reading] of Object.entries(this.last)) {
        if (reading !== undefined) this.newest.set(section, [this.last, this.newest.get(section)?.[0]]);
      }
      due.push(this.last);
      this.upcoming = (await this.trace.next()).value;
    }
    if (due.length > 0) return due;
    // Between two snapshots nothing new is known. A repeated counter there would halve one rate and double the next.
    return [{ ...(this.upcoming ? {} : this.finalReadings(now)), v: 1, at: now, host: this.last.host }];
  }

  private finalReadings(now: number): Partial<Snapshot> {
    const current = [...this.newest].filter(([, [{ at }]]) => this.last.at - at <= READING_LIFE_MS);
    return Object.fromEntries(
      current.map(([section, [last, before]]) => [section, heldSection(section as keyof Snapshot, last, before, now)]),
    );
  }
}
