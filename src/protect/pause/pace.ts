// When the brake reads memory, and when the processes too, which costs far more. Pure.
import { SHORTEST_LOOK_MS } from '../../admission/job/floor.ts';
import { type Moment, stepOf } from '../../brake/moment.ts';
import { elapsedMs } from '../../core/cadence.ts';
import { SECOND_MS } from '../../core/units.ts';

const CLOSE_LOOK_MS = Math.max(100, SHORTEST_LOOK_MS);
/** The processes are read from when memory is this near to twice the floor, so that growth is known in time. */
const APPROACH_MS = 2 * SECOND_MS;
/** While memory stands still near the floor, and while anything is paused. */
const STILL_SCAN_MS = 5 * SECOND_MS;
const PAUSED_SCAN_MS = 250;

export class Pace {
  private lastLook?: Moment;
  private lastScan?: Moment;
  private isClose = false;

  /** Takes each reading of memory. */
  isScanDue(moment: Moment, isAnyPaused: boolean): boolean {
    const { at, leftBytes, floorBytes } = moment;
    const { lastLook = moment, lastScan } = this;
    this.lastLook = moment;
    const fallPerMs = Math.max(0, lastLook.leftBytes - leftBytes) / Math.max(1, at - lastLook.at);
    const isNear = leftBytes - APPROACH_MS * fallPerMs < 2 * floorBytes;
    const hasCrossed = leftBytes < floorBytes && lastLook.leftBytes >= floorBytes;
    const hasMoved = !lastScan || hasCrossed || Math.abs(lastScan.leftBytes - leftBytes) >= stepOf(moment);
    const sinceScanMs = elapsedMs(lastScan?.at ?? 0, at);
    this.isClose = isAnyPaused || (isNear && hasMoved);
    const isDue =
      (isNear && (hasMoved || sinceScanMs >= STILL_SCAN_MS)) || (isAnyPaused && sinceScanMs >= PAUSED_SCAN_MS);
    if (isDue) this.lastScan = moment;
    return isDue;
  }

  nextLookMs(msUntilFloor: number): number {
    return this.isClose ? CLOSE_LOOK_MS : Math.max(CLOSE_LOOK_MS, msUntilFloor);
  }
}
