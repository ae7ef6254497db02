// When a job is stopped: at the size that its caller allows, or when memory is about to run out and it is what grows.
// The floor is the free memory below which it is about to run out. Pure.

import { formatBytes, GiB, MiB, SECOND_MS } from '../../core/units.ts';
import type { Verdict } from '../../core/verdict.ts';
import type { TreeUsage } from '../../process/types.ts';
import type { Config } from '../../store/config/schema.ts';
import { activeRedReasons, type Conditions, type Room } from '../conditions.ts';

type StopPolicy = Pick<Config['run'], 'stopBelow' | 'watchEvery'>;
export type Size = Pick<TreeUsage, 'bytes' | 'kind'>;

/** The default of `run.stopBelow`. earlyoom kills at 5%, which on a large machine leaves gigabytes unused. */
const FLOOR_SHARE_OF_RAM = 0.05;
const LARGEST_FLOOR_BYTES = 300 * MiB;
/** A job is what grows once it has taken this much of the floor. A steady job's jitter is far less. */
const GROWTH_SHARE_OF_FLOOR = 0.25;
/** Near the end it must also grow by this much of the floor, since others may have taken the last of it. */
const FRESH_SHARE_OF_FLOOR = 1 / 32;
/** A job that holds less than this many floors did not fill the machine, and may well fit in what is left. */
const SMALL_FLOORS = 2;
/** These alerts measure a machine that can no longer swap its way out. The others are shares and forecasts. */
const THRASHING = ['mac_pressure_swap_in', 'mac_pressure_memory_stall', 'mac_pressure_kernel_pressure'];
/** While the kernel can still swap, the machine is only slow, and a job smaller than this is not why. A guess. */
const BLAMED_SHARE_OF_RAM = 0.25;
/** About as fast as one thread fills fresh pages. */
const FILL_BYTES_PER_MS = (2 * GiB) / SECOND_MS;
/** On macOS each look starts commands. */
const SHORTEST_LOOK_MS = process.platform === 'darwin' ? 500 : 50;

const floorOf = ({ ramBytes }: Room, { stopBelow }: StopPolicy): number =>
  stopBelow ?? Math.min(LARGEST_FLOOR_BYTES, ramBytes * FLOOR_SHARE_OF_RAM);

const isThrashing = (verdict: Verdict): boolean =>
  activeRedReasons(verdict).some(({ alert }) => THRASHING.includes(alert));

/** Infinite when we have not measured it ourselves: a published figure is too old to stop a job on. */
function leftBytes({ verdict, room }: Conditions): number {
  if (!room?.left) return Number.POSITIVE_INFINITY;
  return room.left.ramBytes + (isThrashing(verdict) ? 0 : room.left.swapBytes);
}

/** Whether a job of this size is not to blame for the shortage. */
function isBystander(bytes: number, { room }: Conditions, floorBytes: number): boolean {
  if (!room?.left) return true;
  const canSwap = room.left.swapGrows || room.left.swapBytes >= floorBytes;
  return canSwap && bytes < room.ramBytes * BLAMED_SHARE_OF_RAM;
}

export const isSwapping = ({ room }: Conditions, policy: StopPolicy): boolean =>
  room?.left !== undefined && room.left.ramBytes < floorOf(room, policy);

/** Soon enough that a fast leak cannot pass the floor unseen. */
export function nextLookMs(conditions: Conditions, policy: StopPolicy): number {
  const marginBytes = leftBytes(conditions) - (conditions.room ? floorOf(conditions.room, policy) : 0);
  return Math.min(policy.watchEvery, Math.max(SHORTEST_LOOK_MS, marginBytes / FILL_BYTES_PER_MS));
}

/** Follows one job's size from look to look. */
export class StopRule {
  /** Its latest and its largest size from while there was room. */
  private before?: Size & { peakBytes: number };
  /** Its size at the last look that had nothing against it. */
  private clearedBytes = 0;

  /** `maxBytes` is the size that its caller allows it. */
  constructor(
    private readonly policy: StopPolicy,
    private readonly maxBytes = Number.POSITIVE_INFINITY,
  ) {}

  /** Whether a pause may stand in for a stop that is due. A pause frees nothing, so half of the floor must be left. */
  canWait({ bytes }: Size, conditions: Conditions): boolean {
    const { room } = conditions;
    return bytes <= this.maxBytes && !!room && leftBytes(conditions) >= floorOf(room, this.policy) / 2;
  }

  /** Why the job must be stopped, if it must. */
  judge({ bytes, kind }: Size, conditions: Conditions): string | undefined {
    const holds = `holds ${formatBytes(bytes)}`;
    if (bytes > this.maxBytes) return `the job ${holds}, past its line of ${formatBytes(this.maxBytes)}`;
    const left = leftBytes(conditions);
    const floorBytes = conditions.room ? floorOf(conditions.room, this.policy) : 0;
    const before = this.before?.kind === kind ? this.before : undefined;
    if (!before || left >= floorBytes) {
      this.before = { bytes, kind, peakBytes: Math.max(bytes, before?.peakBytes ?? 0) };
      this.clearedBytes = bytes;
      return undefined;
    }
    const isLastHalf = left < floorBytes / 2;
    // A build's size goes up and down. While half of the floor is left, it may go back to where it has been.
    const grownBytes = bytes - (isLastHalf ? before.bytes : before.peakBytes);
    const mayFit = bytes < SMALL_FLOORS * floorBytes && left >= floorBytes / (grownBytes < floorBytes / 2 ? 3 : 2);
    if (grownBytes < floorBytes * GROWTH_SHARE_OF_FLOOR || mayFit || isBystander(bytes, conditions, floorBytes)) {
      this.clearedBytes = bytes;
      return undefined;
    }
    if (isLastHalf && bytes - this.clearedBytes < floorBytes * FRESH_SHARE_OF_FLOOR) return undefined;
    return `memory is about to run out (${formatBytes(left)} left), and the job is still growing: it ${holds}`;
  }
}
