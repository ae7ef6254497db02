// How near memory is to running out, and how soon to look again. The floor is the free memory below which it is about to
// run out. `run`, `batch` and the brake all go by this. Pure.

import type { Moment } from '../../brake/moment.ts';
import { isThrashing } from '../../core/heavy-work.ts';
import { GiB, MiB, SECOND_MS } from '../../core/units.ts';
import type { Config } from '../../store/config/schema.ts';
import type { Conditions } from '../conditions.ts';

/** While the kernel can still swap, the machine is only slow, and a job smaller than this is not why. A guess. */
const BLAMED_SHARE_OF_RAM = 0.25;
/** The fastest that memory is taken to fill in a second: as one thread fills fresh pages, or as many do on a large machine. */
const FASTEST_FILL = { bytes: 2 * GiB, shareOfRam: 0.25 };
/** On macOS each look starts commands. */
export const SHORTEST_LOOK_MS = process.platform === 'darwin' ? 500 : 50;

/**
 * The default of `run.stopBelow`. It is lower than protect's floor, where a command is only paused: to end a job at 5%
 * would leave gigabytes of a large machine unused.
 */
const JOB_FLOOR = { shareOfRam: 0.05, mostBytes: 300 * MiB };

export const jobFloorOf = (
  { room }: Pick<Conditions, 'room'>,
  { stopBelow }: Pick<Config['run'], 'stopBelow'>,
): number => stopBelow ?? Math.min(JOB_FLOOR.mostBytes, (room?.ramBytes ?? 0) * JOB_FLOOR.shareOfRam);

/** Infinite when we have not measured it ourselves: a published figure is too old to stop a job on. */
function leftBytes({ verdict, room }: Conditions): number {
  if (!room?.left) return Number.POSITIVE_INFINITY;
  return room.left.ramBytes + (isThrashing(verdict) ? 0 : room.left.swapBytes);
}

const canSwap = ({ room }: Conditions, floorBytes: number): boolean =>
  !!room?.left && (room.left.swapGrows || room.left.swapBytes >= floorBytes);

export const momentOf = (conditions: Conditions, floorBytes: number, at: number): Moment => ({
  at,
  leftBytes: leftBytes(conditions),
  floorBytes,
  canSwap: canSwap(conditions, floorBytes),
});

/** A job that holds less than this is not to blame for the shortage. */
export function leastBlamedBytes(conditions: Conditions, floorBytes: number): number {
  const { room } = conditions;
  if (!room?.left) return Number.POSITIVE_INFINITY;
  return canSwap(conditions, floorBytes) ? room.ramBytes * BLAMED_SHARE_OF_RAM : 0;
}

/** How soon a machine with this much RAM can take these bytes. */
export const msToFill = (bytes: number, ramBytes: number): number =>
  (SECOND_MS * bytes) / Math.max(FASTEST_FILL.bytes, ramBytes * FASTEST_FILL.shareOfRam);

/** Soon enough that a fast leak cannot pass the floor unseen. */
export const msUntilFloor = (conditions: Conditions, floorBytes: number): number =>
  Math.max(SHORTEST_LOOK_MS, msToFill(leftBytes(conditions) - floorBytes, conditions.room?.ramBytes ?? 0));

export const nextJobLookMs = (conditions: Conditions, policy: Config['run']): number =>
  Math.min(policy.watchEvery, msUntilFloor(conditions, jobFloorOf(conditions, policy)));
