// `start --trace`: plays a trace in real time in place of the machine, and then holds its last state.

import { createReadStream } from 'node:fs';
import { READING_LIFE_MS } from '../core/cadence.ts';
import { COUNTERS, type Snapshot } from '../core/snapshot.ts';
import { readTrace } from '../history/trace/read-trace.ts';
import { isUnbroken } from '../signals/readings.ts';
import type { SnapshotSource } from './snapshot-source.ts';

type Row = Record<string, unknown>;

/** Runs the counters in `last` on for `steps` more spans like the one since `before`. */
function extrapolate(last: unknown, before: unknown, steps: number): unknown {
  if (!last || !before) return last;
  if (Array.isArray(last)) {
    const earlier = new Map((before as Row[]).map((row) => [row.pid ?? row.name, row]));
    return last.map((row) => extrapolate(row, earlier.get(row.pid ?? row.name), steps));
  }
  const [held, then] = [{ ...(last as Row) }, before as Row];
  for (const name of COUNTERS) {
    const gain = (held[name] as number) - (then[name] as number);
    if (gain > 0) held[name] = (held[name] as number) + gain * steps;
  }
  if (held.containers) held.containers = extrapolate(held.containers, then.containers, steps);
  return held;
}

/** A section after the end of a trace: levels stay, and counters keep their last pace, so a busy machine stays busy. */
function heldSection(name: keyof Snapshot, last: Snapshot, before: Snapshot | undefined, now: number): unknown {
  const spanMs = last.at - (before?.at ?? last.at);
  const hasPace = typeof last[name] === 'object' && spanMs > 0 && isUnbroken(last.at - spanMs, last.at);
  return hasPace ? extrapolate(last[name], before?.[name], (now - last.at) / spanMs) : last[name];
}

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
  private upcoming: Snapshot | undefined;
  private offsetMs: number | undefined;
  private last: Snapshot;
  /** By section: the newest snapshot that had it, and the one before. */
  private readonly newest = new Map<string, [Snapshot, Snapshot | undefined]>();

  /** `first` has already been taken from `trace`. */
  constructor(
    first: Snapshot,
    private readonly trace: AsyncIterator<Snapshot>,
  ) {
    this.upcoming = first;
    this.last = first;
  }

  /** The snapshots that have come due, oldest first. Throws bad input at a malformed line. */
  async read(now: number): Promise<[Snapshot, ...Snapshot[]]> {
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
    const [first, ...later] = due;
    if (first) return [first, ...later];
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

/** Throws bad input when the file has no first snapshot. The rest is read as it comes due. */
export async function traceSource(path: string): Promise<SnapshotSource> {
  const input = createReadStream(path);
  const trace = readTrace(input, path);
  const first: Snapshot = (await trace.next()).value;
  const player = new TracePlayer(first, trace);
  return { kind: 'trace', os: first.host.os, read: () => player.read(Date.now()), close: () => input.destroy() };
}
