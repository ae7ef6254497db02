// A process table as its changes from the one before. Nothing is lost, order included, so a replay sees what the
// monitor saw.
//
// Plain snapshots under a standard codec were measured, for 500 processes, 70 calm minutes and an hour of scans every
// 4 s. These changes under gzip take 2.2 MiB. Gzip alone takes 20 to 23 MiB, which is over the trace's bound. Brotli
// takes 8 MiB, but adds 3 MiB to the monitor's peak memory, and Node reads only the first of appended brotli streams.
import type { ProcessReading } from '../../core/snapshot.ts';

/** `count` processes of the earlier table, unchanged. */
type Run = [index: number, count: number];
/** One process of the earlier table, with new counters. */
type Update = [index: number, cpuSeconds: number, memoryBytes: number];
export type ProcessDelta = (ProcessReading | Run | Update)[];

function differsOnlyInCounters(a: ProcessReading, b: ProcessReading): boolean {
  const isSameIn = (field: string): boolean =>
    field === 'listensOn'
      ? a.listensOn?.join() === b.listensOn?.join()
      : field === 'cpuSeconds' || field === 'memoryBytes' || a[field as 'pid'] === b[field as 'pid'];
  return Object.keys(a).every(isSameIn) && Object.keys(b).every(isSameIn);
}

export function encodeProcesses(table: ProcessReading[], earlier: ProcessReading[]): ProcessDelta {
  const delta: ProcessDelta = [];
  // The old processes come first and seldom change, so most of a table is in its old place.
  const changed = table.findIndex((process, index) => process.pid !== earlier[index]?.pid);
  const alike = changed < 0 ? table.length : changed;
  const indexOfPid = new Map(earlier.slice(alike).map(({ pid }, index) => [pid, alike + index]));
  table.forEach((process, place) => {
    const index = place < alike ? place : (indexOfPid.get(process.pid) ?? -1);
    const before = earlier[index];
    const last = delta[delta.length - 1];
    if (!before || (before !== process && !differsOnlyInCounters(before, process))) delta.push(process);
    else if (before.cpuSeconds !== process.cpuSeconds || before.memoryBytes !== process.memoryBytes) {
      delta.push([index, process.cpuSeconds, process.memoryBytes]);
    } else if (Array.isArray(last) && last.length === 2 && last[0] + last[1] === index) last[1]++;
    else delta.push([index, 1]);
  });
  return delta;
}

export function decodeProcesses(delta: ProcessDelta, earlier: ProcessReading[]): ProcessReading[] {
  return delta.flatMap((entry) => {
    if (!Array.isArray(entry)) return entry;
    if (entry.length === 2) return earlier.slice(entry[0], entry[0] + entry[1]);
    const before = earlier[entry[0]];
    return before ? { ...before, cpuSeconds: entry[1], memoryBytes: entry[2] } : [];
  });
}
