// Counts the user's inotify watches. The kernel keeps no total that can be read: each instance lists its watches, a
// line for each. So the count is kept for each process, and is taken again only when it may have moved.
import { promises as fs } from 'node:fs';
import { elapsedMs } from '../../core/cadence.ts';
import { sumOf } from '../../core/lists.ts';
import type { ProcessReading } from '../../core/snapshot.ts';
import { KiB, MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import { listWatchers } from '../../process/linux/open-files.ts';
import { BUSY_CORES } from '../../signals/busy.ts';

/** The wait doubles from count to count, but stays short enough for a process to move only `STEP_SHARE` of the table. */
const EVERY_MS = { least: 8 * SECOND_MS, most: 5 * MINUTE_MS, mostWhileFull: 30 * SECOND_MS };
const STEP_SHARE = 0.003;
/** A watch takes about 5 µs to count, so this wait for each keeps even a busy holder's counts under 2% of a core. */
const LEAST_MS_A_WATCH = 0.25;
/** While half of the table is free, a steady holder may wait this long for each watch, but no more than `mostMs`. */
const ROOMY = { share: 0.5, msAWatch: 50, mostMs: 20 * MINUTE_MS };
/** From here on, a light that is lit may be waiting for watches to be given back. */
const FULL_SHARE = 0.8;
const MARK = '\ninotify wd:';

interface Entry {
  watches: number;
  countedAt: number;
  everyMs: number;
  /** Its CPU time at that count, and at the last scan. */
  cpuAtCount: number;
  cpuAtScan: number;
}

/** A large instance lists tens of MiB, which is neither held nor read in the loop's own thread. */
async function countLines(path: string): Promise<number> {
  const file = await fs.open(path).catch(() => undefined);
  const buffer = Buffer.allocUnsafe(64 * KiB);
  let count = 0;
  try {
    for (let kept = 0; file; ) {
      const { bytesRead } = await file.read(buffer, kept, buffer.length - kept, null).catch(() => ({ bytesRead: 0 }));
      if (bytesRead === 0) break;
      const text = buffer.subarray(0, kept + bytesRead);
      for (let at = text.indexOf(MARK); at >= 0; at = text.indexOf(MARK, at + 1)) count++;
      // A mark may straddle two reads.
      kept = text.copy(buffer, 0, Math.max(0, text.length - MARK.length + 1));
    }
  } finally {
    await file?.close();
  }
  return count;
}

/** Its few watches stay as they are, and to find them means looking at a descriptor for each process of the machine. */
const isMonitor = ({ kind, tool }: ProcessReading): boolean => kind === 'system' && tool === 'mac-pressure';

export class WatchCounter {
  /** Left out until the first count. */
  used?: number;
  private readonly entries = new Map<string | undefined, Entry>();
  private scannedAt = 0;

  constructor(private readonly proc: string) {}

  /** By PID, for the user's own `processes`. */
  async count(processes: ProcessReading[], max: number, now: number, isLit = false): Promise<Map<number, number>> {
    // To walk a large tree keeps a process busy from one scan to the next.
    const busySeconds = (BUSY_CORES * elapsedMs(this.scannedAt, now)) / SECOND_MS;
    const isFull = isLit && (this.used ?? 0) >= FULL_SHARE * max;
    const byPid = new Map<number, number>();
    this.scannedAt = now;
    // One that has never used a tick of CPU has added next to none.
    const candidates = processes.filter(({ cpuSeconds }) => cpuSeconds > 0);
    for (const reading of candidates) {
      const { pid, identity, cpuSeconds } = reading;
      let entry = this.entries.get(identity);
      if (!entry || (!isMonitor(reading) && isDue(entry, cpuSeconds, busySeconds, isFull, now))) {
        entry = await this.recount(reading, max, now);
      }
      entry.cpuAtScan = cpuSeconds;
      if (entry.watches > 0) byPid.set(pid, entry.watches);
    }
    if (this.entries.size > candidates.length) {
      const living = new Set(candidates.map(({ identity }) => identity));
      for (const identity of this.entries.keys()) if (!living.has(identity)) this.entries.delete(identity);
    }
    this.used = sumOf(byPid.values(), (watches) => watches);
    return byPid;
  }

  private async recount({ pid, identity, cpuSeconds }: ProcessReading, max: number, now: number): Promise<Entry> {
    let watches = 0;
    for (const fd of await listWatchers(this.proc, pid))
      watches += await countLines(`${this.proc}/${pid}/fdinfo/${fd}`);
    const before = this.entries.get(identity);
    const steps = Math.abs(watches - (before?.watches ?? 0)) / (STEP_SHARE * max);
    const waitedMs = before ? Math.max(EVERY_MS.least, elapsedMs(before.countedAt, now)) : 0;
    const isRoomy = (this.used ?? max) < ROOMY.share * max;
    const mostMs = Math.max(EVERY_MS.most, isRoomy ? Math.min(ROOMY.mostMs, ROOMY.msAWatch * watches) : 0);
    const everyMs = Math.max(EVERY_MS.least, Math.min(mostMs, waitedMs / Math.max(0.5, steps)));
    const entry = { watches, countedAt: now, everyMs, cpuAtCount: cpuSeconds, cpuAtScan: cpuSeconds };
    this.entries.set(identity, entry);
    return entry;
  }
}

/** A process that has not run has added nothing. But a slow leak may take less than a tick, so one that moves is followed. */
function isDue(entry: Entry, cpuSeconds: number, busySeconds: number, isFull: boolean, now: number): boolean {
  const { watches, countedAt, everyMs, cpuAtCount, cpuAtScan } = entry;
  const waitedMs = elapsedMs(countedAt, now);
  if (waitedMs < Math.max(EVERY_MS.least, LEAST_MS_A_WATCH * watches)) return false;
  if (cpuSeconds - cpuAtScan >= busySeconds || cpuSeconds >= 2 * cpuAtCount) return true;
  if (watches > 0 && isFull && waitedMs >= EVERY_MS.mostWhileFull) return true;
  return waitedMs >= everyMs && (cpuSeconds > cpuAtCount || (watches > 0 && everyMs < EVERY_MS.most));
}
