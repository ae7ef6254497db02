import { Cadence } from '../core/cadence.ts';
import type { ProcessReading } from '../core/snapshot.ts';
import { SECOND_MS } from '../core/units.ts';
import type { Effort } from '../process/types.ts';
import { BUSY_CORES } from '../signals/busy.ts';
import { demandBytes } from '../signals/demand.ts';
import type { Vitals } from './platform.ts';

export const SCAN_EVERY_MS = 10_000;
/** With room to spare, no busy process and no news of any session. It must be shorter than `READING_LIFE_MS`. */
const CALM_EVERY_MS = 28_000;
const HURRIED_EVERY_MS = 4000;
/** Shares of RAM. A move of this much since the last scan has a cause worth seeing soon, and such a leap at once. */
const FAST_MOVE_SHARE = 0.03;
const LEAP_SHARE = 0.1;
/** A calm scan is half a minute away, so it asks more room than the few seconds that a Mac's readings are put off. */
const CALM_AVAILABLE_SHARE = 0.25;
/** Sleeping processes are read at every fourth calm scan, and once memory has moved by this share of RAM. */
const SLEEPERS_EVERY_MS = 4 * CALM_EVERY_MS - SCAN_EVERY_MS;
const SLEEPERS_MOVE_SHARE = 0.01;

/** The whole machine at a scan. */
interface Mark {
  at: number;
  demandBytes: number;
  busySeconds: number;
}

const isOfSession = ({ owner, kind }: ProcessReading): boolean => !!owner || kind === 'agent' || kind === 'host';

/** Decides how soon after the last scan of the process table the next is due, and how much of it must be read. */
export class ScanPace {
  /** The demand for memory: now, and at the last scan. */
  private demandBytes?: number;
  private demandAtScan?: number;
  private lastScan?: Mark;
  private lastWholeScan?: Mark;
  private sessionPids = new Set<number>();
  private readonly looks = new Cadence();
  /** Nothing since the last scan has spoken for another. */
  private isCalm = false;
  /** Of those at the last scan that had used any. */
  private cpu?: { at: number; secondsByPid: Map<number, number> };

  /** `mayHaveNews` is asked in place of each scan that a calm machine goes without. */
  constructor(private readonly mayHaveNews: () => boolean) {}

  everyMs({ host: { ramBytes }, memory }: Vitals, effort: Effort, now: number): number {
    if (memory) this.demandBytes = demandBytes(memory);
    if (effort.now) return 0;
    const gainedShare = ((this.demandBytes ?? 0) - (this.demandAtScan ?? this.demandBytes ?? 0)) / ramBytes;
    if (gainedShare > LEAP_SHARE) return 0;
    if (Math.abs(gainedShare) > FAST_MOVE_SHARE) return HURRIED_EVERY_MS;
    this.isCalm &&= !effort.lit && !!memory && memory.availableBytes > CALM_AVAILABLE_SHARE * ramBytes;
    if (this.isCalm && this.looks.take(now, SCAN_EVERY_MS)) this.isCalm = !this.mayHaveNews();
    return this.isCalm ? CALM_EVERY_MS : SCAN_EVERY_MS;
  }

  /** Call it as a scan begins. Returns the effort that the scan is worth. */
  markScan({ host, cpu }: Vitals, effort: Effort, now: number): Effort {
    // A reading that failed is NaN, which is never quiet.
    const mark = { at: now, demandBytes: this.demandBytes ?? Number.NaN, busySeconds: cpu?.busySeconds ?? Number.NaN };
    const isQuiet = this.isCalm && !effort.now && !effort.lit && this.isQuiet(mark, host.ramBytes);
    this.lastScan = mark;
    if (!isQuiet) this.lastWholeScan = mark;
    this.demandAtScan = this.demandBytes;
    this.looks.mark(now);
    this.isCalm = false;
    return isQuiet ? { ...effort, quiet: { exceptPids: this.sessionPids } } : effort;
  }

  markResult(processes: ProcessReading[], at: number): void {
    const { cpu } = this;
    const used = processes.filter(({ cpuSeconds }) => cpuSeconds > 0);
    this.cpu = { at, secondsByPid: new Map(used.map(({ pid, cpuSeconds }) => [pid, cpuSeconds])) };
    this.sessionPids = new Set(processes.filter(isOfSession).map(({ pid }) => pid));
    if (!cpu) return;
    const busySeconds = (BUSY_CORES * (at - cpu.at)) / SECOND_MS;
    this.isCalm = used.every(({ pid, cpuSeconds }) => cpuSeconds - (cpu.secondsByPid.get(pid) ?? 0) < busySeconds);
  }

  /** When the whole machine has done less than one busy process would, its sleepers have nothing to tell. */
  private isQuiet({ at, demandBytes, busySeconds }: Mark, ramBytes: number): boolean {
    const { lastScan, lastWholeScan } = this;
    if (!lastScan || !lastWholeScan) return false;
    const usedSeconds = busySeconds - lastScan.busySeconds;
    return (
      usedSeconds >= 0 &&
      usedSeconds < (BUSY_CORES * (at - lastScan.at)) / SECOND_MS &&
      Math.abs(demandBytes - lastWholeScan.demandBytes) < SLEEPERS_MOVE_SHARE * ramBytes &&
      at - lastWholeScan.at < SLEEPERS_EVERY_MS
    );
  }
}
