import type { ProcessReading } from '../core/snapshot.ts';
import { MiB, SECOND_MS } from '../core/units.ts';
import type { ListedProcess } from '../core/verdict.ts';
import { type WatchedProcess, withAncestors } from './observation.ts';
import { isUnbroken } from './time.ts';
import { firstSize, Step } from './usage.ts';

export type SavedProcess = [pid: number, startedAt: number, minutesAgoBytes: number, hourAgoBytes: number];

/** Smaller processes are never a culprit by their growth, so their past is not worth a write. */
const WORTH_SAVING_BYTES = 64 * MiB;

/** Follows each process from scan to scan: its CPU use, its growth and its parent. */
export class ProcessTracker {
  byPid = new Map<number, WatchedProcess>();
  list: WatchedProcess[] = [];
  #scannedAt?: number;
  #hasKept = false;
  #saved: SavedProcess[];

  constructor(saved: SavedProcess[] = []) {
    this.#saved = saved;
  }

  scan(at: number, readings: ProcessReading[]): void {
    const lastAt = this.#scannedAt;
    const isContinuous = lastAt !== undefined && isUnbroken(lastAt, at);
    const step = new Step(Math.max(0, at - (lastAt ?? at)));
    const list = readings.map((reading) => {
      const known = this.byPid.get(reading.pid);
      if (known?.reading.startedAt !== reading.startedAt) return this.#meet(reading, at, lastAt);
      step.resize(known, reading.memoryBytes);
      if (isContinuous) step.burn(known, reading.cpuSeconds - known.reading.cpuSeconds, known.scans === 1);
      else known.cores = 0;
      known.scans = isContinuous ? known.scans + 1 : 1;
      // A Mac has no such counter, so there whatever has input is taken to be reading it.
      const movesData = reading.ioBytes === undefined ? reading.hasInput : reading.ioBytes !== known.reading.ioBytes;
      if (movesData) known.quietSince = at;
      known.reading = reading;
      return known;
    });
    this.#index(list, at);
    this.#scannedAt = at;
    this.#saved = [];
  }

  /** Returns whether any mark may have changed. */
  markKept(kept: ListedProcess[]): boolean {
    if (kept.length === 0 && !this.#hasKept) return false;
    this.#hasKept = kept.length > 0;
    const isListed = ({ reading }: WatchedProcess): boolean =>
      kept.some(
        ({ pid, startedAt, identity }) =>
          pid === reading.pid && (startedAt === reading.startedAt || (!!identity && identity === reading.identity)),
      );
    for (const watched of this.list) watched.isKept = this.#hasKept && withAncestors(watched).some(isListed);
    return true;
  }

  save(): SavedProcess[] {
    return this.list
      .filter(({ bytes }) => bytes >= WORTH_SAVING_BYTES)
      .map((p) => [p.reading.pid, p.reading.startedAt, Math.round(p.minutesAgoBytes), Math.round(p.hourAgoBytes)]);
  }

  #meet(reading: ProcessReading, at: number, lastAt: number | undefined): WatchedProcess {
    const isNew = lastAt !== undefined;
    const ageSeconds = Math.max(1, (at - reading.startedAt) / SECOND_MS);
    // Not a spread: V8 gives each object that begins with one a shape of its own, and a scan then takes twice as long.
    const watched: WatchedProcess = Object.assign(firstSize(reading.memoryBytes, isNew), {
      cores: isNew ? reading.cpuSeconds / ageSeconds : 0,
      reading,
      parent: undefined,
      session: undefined,
      isGuessed: false,
      isSession: false,
      isKept: false,
      standing: 'protected' as const,
      quietSince: at,
      scans: 1,
    });
    const saved = this.#saved.find(([pid, startedAt]) => pid === reading.pid && startedAt === reading.startedAt);
    if (saved) [, , watched.minutesAgoBytes, watched.hourAgoBytes] = saved;
    return watched;
  }

  #index(list: WatchedProcess[], at: number): void {
    const isSameTable = list.length === this.list.length && list.every((watched, n) => watched === this.list[n]);
    if (!isSameTable) {
      this.byPid = new Map();
      list.forEach((watched) => void this.byPid.set(watched.reading.pid, watched));
    }
    this.list = list;
    list.forEach((watched) => {
      const parent = this.byPid.get(watched.reading.ppid);
      watched.parent = parent && parent.reading.startedAt <= watched.reading.startedAt ? parent : undefined;
      if (watched.parent) watched.parent.quietSince = at;
    });
  }
}

/** Deeper than any real tree. It also ends the walk on a trace whose parents form a ring. */
export const MAX_DEPTH = 64;
