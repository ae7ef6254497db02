// Tells from the readings alone whether the machine stands still, which costs far less than to chart and judge them.
import type { Snapshot } from '../core/snapshot.ts';
import { SECOND_MS } from '../core/units.ts';
import { TABLES } from '../core/verdict.ts';
import { BUSY_CORES } from '../signals/busy.ts';
import type { Measure } from '../signals/gauges.ts';
import { isUnbroken } from '../signals/readings.ts';

/** By then a move has gone through the short windows of the rules, and each rule has had its turn. */
const SETTLE_MS = 30 * SECOND_MS;
/** Of RAM, a volume or a table, since the last move. So a slow drift is a move too, now and then. */
const MOVED_SHARE = 0.005;
const MOVED_LOAD_A_CORE = 0.25;
const STALLED_SHARE = 0.05;
const SIZES = ['usedBytes', 'availableBytes', 'wiredBytes', 'compressedBytes', 'swapUsedBytes'] as const;
const EXACT = ['swapInBytes', 'swapOutBytes', 'pressureLevel'] as const;

/** What fills, by name, with how far it may drift. */
interface Level {
  name: string;
  value: Measure;
  leeway: number;
}

function levelsOf({ host, cpu, memory, limits, disk, volumes }: Snapshot): Level[] {
  const levels: Level[] = [];
  const add = (name: string, value: Measure, whole: Measure): void => {
    levels.push({ name, value, leeway: MOVED_SHARE * (whole ?? 0) });
  };
  if (cpu) levels.push({ name: 'load', value: cpu.load1, leeway: MOVED_LOAD_A_CORE * host.cores });
  if (memory) {
    for (const name of SIZES) add(name, memory[name], host.ramBytes);
    for (const name of EXACT) add(name, memory[name], 0);
  }
  if (limits) for (const table of TABLES) add(table, limits[table]?.used, limits[table]?.max);
  for (const volume of disk ? [disk, ...(volumes ?? [])] : (volumes ?? [])) {
    add(`bytes ${volume.mount}`, volume.freeBytes, volume.totalBytes);
    add(`inodes ${volume.mount}`, volume.freeInodes, volume.totalInodes);
  }
  return levels;
}

function isAtWork({ at, cpu, memory }: Snapshot, before: Snapshot): boolean {
  const share = (seconds = 0, earlier = seconds): number => ((seconds - earlier) * SECOND_MS) / (at - before.at);
  return (
    (!!cpu && share(cpu.busySeconds, before.cpu?.busySeconds) >= BUSY_CORES) ||
    (!!memory && share(memory.stallSeconds, before.memory?.stallSeconds) >= STALLED_SHARE) ||
    (!!memory && share(memory.ioStallSeconds, before.memory?.ioStallSeconds) >= STALLED_SHARE)
  );
}

export class Stillness {
  private readonly marks = new Map<string, Measure>();
  private last?: Snapshot;
  private movedAt = 0;

  /** Give it the snapshot of every tick. Returns whether nothing has moved for a while. */
  see(snapshot: Snapshot): boolean {
    const { last, marks } = this;
    const { at, cpu, memory, limits, disk, docker } = snapshot;
    const levels = levelsOf(snapshot);
    const hasDrifted = ({ name, value, leeway }: Level): boolean => {
      const mark = marks.get(name);
      return value !== mark && !(Math.abs((value ?? Number.NaN) - (mark ?? Number.NaN)) <= leeway);
    };
    this.last = snapshot;
    if (
      !last ||
      !isUnbroken(last.at, at) ||
      [cpu, memory, limits, disk, docker].includes(null) ||
      docker?.containers.length ||
      isAtWork(snapshot, last) ||
      levels.some(hasDrifted)
    ) {
      this.movedAt = at;
      for (const { name, value } of levels) marks.set(name, value);
    }
    return at - this.movedAt >= SETTLE_MS;
  }
}
