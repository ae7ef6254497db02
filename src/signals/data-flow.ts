// How much data each busy process reads and writes, which tells work from spinning.
import { isClientOutput } from '../clients/index.ts';
import { groupBy, sumOf } from '../core/lists.ts';
import { KiB, MINUTE_MS, SECOND_MS } from '../core/units.ts';
import { ACTIVE_CORES } from './busy.ts';
import { jobOf, mayBeStages, type WatchedFile, type WatchedProcess } from './observation.ts';
import { isUnbroken } from './readings.ts';
import { growthPerSecond } from './usage.ts';

/** What any process may move for its timers and its progress line. To clear an alert takes `runaway.least_data`. */
const INCIDENTAL_BYTES_A_SECOND = 4 * KiB;
/** A loop that polls a flag or an empty pipe can move megabytes, but never more than this in a call. */
const POLL_BYTES = 32;
/** A loop that prints the same error for ever gets nothing done. A `tee` reads each byte of its log, and writes it twice. */
const FLOOD_SHARE = 0.25;

/** The benefit of the doubt, for choosing among processes. What raises an alert is for the rule to say. */
export const mayBeWorking = ({ dataPerSecond = 0 }: WatchedProcess): boolean =>
  dataPerSecond > INCIDENTAL_BYTES_A_SECOND;

/** Not `000012.log`, which is a database's journal, nor `.out`, which is as often a result. */
export const isLog = (path: string): boolean => /(?<!\/\d+)\.(log|err)$/.test(path) || isClientOutput(path);

/** Those of `job` that are the process, or another stage of its pipeline. An agent starts unrelated things at one time. */
function stagesOf(watched: WatchedProcess, job: WatchedProcess[]): WatchedProcess[] {
  const starter = watched.parent?.reading.kind;
  const mayBePiped = watched.reading.pgid !== undefined && starter !== 'agent' && starter !== 'host';
  return job.filter((other) => other === watched || (mayBePiped && mayBeStages(other, watched)));
}

interface Count {
  at: number;
  bytes: number;
  calls: number;
  /** Since the count before. */
  perSecond?: number;
}

/**
 * Sets each process's `dataPerSecond`. A stage of a pipeline has that of the best stage, since a Mac does not count what
 * goes through a pipe, and a shell reads from one byte by byte.
 */
export class DataFlow {
  private readonly counts = new WeakMap<WatchedProcess, Count>();

  scan(at: number, processes: WatchedProcess[], files: WatchedFile[]): void {
    const counted = processes.filter(({ reading }) => reading.ioBytes !== undefined);
    for (const watched of counted) this.count(watched, at);
    const jobs = groupBy(counted, jobOf);
    const logs = files.filter(({ reading }) => isLog(reading.path));
    const moving = processes.filter(({ cores, dataPerSecond }) => cores > ACTIVE_CORES || dataPerSecond !== undefined);
    for (const watched of moving) {
      const job = watched.cores > ACTIVE_CORES ? jobs.get(jobOf(watched)) : undefined;
      const stages = stagesOf(watched, job ?? []);
      const rates = stages.flatMap((stage) => this.counts.get(stage)?.perSecond ?? []);
      const isOwnLog = ({ reading }: WatchedFile): boolean =>
        stages.some((stage) => stage.reading.pid === reading.writer);
      const rate = Math.max(...rates);
      // Nobody waits for what a disposable leftover writes.
      const isWasted =
        watched.standing === 'disposable' || sumOf(logs.filter(isOwnLog), growthPerSecond) > FLOOD_SHARE * rate;
      watched.dataPerSecond = rates.length === 0 ? undefined : isWasted ? 0 : rate;
    }
  }

  private count(watched: WatchedProcess, at: number): void {
    const { ioBytes: bytes = 0, ioCalls: calls = 0 } = watched.reading;
    const last = this.counts.get(watched);
    if (last?.at === at) return;
    const count: Count = { at, bytes, calls };
    this.counts.set(watched, count);
    if (!last || !isUnbroken(last.at, at)) return;
    const moved = bytes - last.bytes;
    const rate = moved > POLL_BYTES * Math.max(0, calls - last.calls) ? (moved * SECOND_MS) / (at - last.at) : 0;
    count.perSecond = rate + ((last.perSecond ?? rate) - rate) * Math.exp((last.at - at) / MINUTE_MS);
  }
}
