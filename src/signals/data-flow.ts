// How much data each busy process reads and writes, which tells work from spinning.
import { isClientOutput } from '../clients/index.ts';
import { sumOf } from '../core/lists.ts';
import { KiB, MINUTE_MS, SECOND_MS } from '../core/units.ts';
import type { WatchedFile, WatchedProcess } from './observation.ts';
import { isUnbroken } from './readings.ts';
import { growthPerSecond } from './usage.ts';

/** In bytes a second. What any process may move by the way, for its timers and its progress line. */
const TRICKLE = 4 * KiB;
/** A loop that prints the same error for ever writes much, and gets nothing done. */
const FLOOD_SHARE = 0.5;

/** The benefit of the doubt, for choosing among processes. What raises an alert is for the rule to say. */
export const mayBeWorking = ({ dataPerSecond = 0 }: WatchedProcess): boolean => dataPerSecond > TRICKLE;

const isLog = (path: string): boolean => path.endsWith('.log') || isClientOutput(path);

const loggedPerSecond = (pid: number, files: WatchedFile[]): number =>
  sumOf(files, (file) => (file.reading.writer === pid && isLog(file.reading.path) ? growthPerSecond(file) : 0));

/** Sets each process's `dataPerSecond`. */
export class DataFlow {
  private readonly counted = new WeakMap<WatchedProcess, { at: number; bytes: number }>();

  scan(at: number, processes: WatchedProcess[], files: WatchedFile[]): void {
    for (const watched of processes) {
      const { pid, ioBytes: bytes } = watched.reading;
      if (bytes === undefined) {
        if (watched.dataPerSecond !== undefined) watched.dataPerSecond = undefined;
        continue;
      }
      const last = this.counted.get(watched);
      if (last?.at === at) continue;
      this.counted.set(watched, { at, bytes });
      if (!last || !isUnbroken(last.at, at)) continue;
      const rate = (Math.max(0, bytes - last.bytes) * SECOND_MS) / (at - last.at);
      // Nobody waits for what a disposable leftover writes.
      const isWasted = watched.standing === 'disposable' || loggedPerSecond(pid, files) > FLOOD_SHARE * rate;
      const before = watched.dataPerSecond ?? rate;
      watched.dataPerSecond = isWasted ? 0 : rate + (before - rate) * Math.exp((last.at - at) / MINUTE_MS);
    }
  }
}
