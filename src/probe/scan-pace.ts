import type { Effort } from '../process/types.ts';
import { demandBytes } from '../signals/charts.ts';
import type { Vitals } from './platform.ts';

export const SCAN_EVERY_MS = 10_000;
/** However fast memory moves, the table is read no more often than this. */
const HURRIED_EVERY_MS = 4000;
/** A move of this share of RAM since the last scan has a cause worth seeing now. */
const FAST_MOVE_SHARE = 0.03;

/** Decides how soon after the last scan of the process table the next is due. */
export class ScanPace {
  /** The demand for memory: now, and at the last scan. */
  private demandBytes?: number;
  private demandAtScan?: number;

  everyMs({ host: machine, memory }: Vitals, effort: Effort): number {
    if (memory) this.demandBytes = demandBytes(memory);
    if (effort.now) return 0;
    const movedBytes = Math.abs((this.demandBytes ?? 0) - (this.demandAtScan ?? this.demandBytes ?? 0));
    return movedBytes > FAST_MOVE_SHARE * machine.ramBytes ? HURRIED_EVERY_MS : SCAN_EVERY_MS;
  }

  markScan(): void {
    this.demandAtScan = this.demandBytes;
  }
}
