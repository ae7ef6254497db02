// When a job is stopped: at the size that its caller allows, or when memory is about to run out and it is what grows.
// The floor is the free memory below which it is about to run out. Pure.

import { formatBytes, MiB } from '../../core/units.ts';
import type { TreeUsage } from '../../process/types.ts';
import type { Config } from '../../store/config/schema.ts';
import type { Conditions, Room } from '../conditions.ts';
import { leastBlamedBytes, leftBytes, msUntilFloor } from './floor.ts';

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

const floorOf = ({ ramBytes }: Room, { stopBelow }: StopPolicy): number =>
  stopBelow ?? Math.min(LARGEST_FLOOR_BYTES, ramBytes * FLOOR_SHARE_OF_RAM);

export const isSwapping = ({ room }: Conditions, policy: StopPolicy): boolean =>
  room?.left !== undefined && room.left.ramBytes < floorOf(room, policy);

export const nextLookMs = (conditions: Conditions, policy: StopPolicy): number =>
  Math.min(policy.watchEvery, msUntilFloor(conditions, conditions.room ? floorOf(conditions.room, policy) : 0));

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
    if (grownBytes < floorBytes * GROWTH_SHARE_OF_FLOOR || mayFit || bytes < leastBlamedBytes(conditions, floorBytes)) {
      this.clearedBytes = bytes;
      return undefined;
    }
    if (isLastHalf && bytes - this.clearedBytes < floorBytes * FRESH_SHARE_OF_FLOOR) return undefined;
    return `memory is about to run out (${formatBytes(left)} left), and the job is still growing: it ${holds}`;
  }
}
