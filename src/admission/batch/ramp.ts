// How fast a batch widens, and when it starts nothing more. Pure: time is an argument.

import { formatBytes, formatDuration, MiB, plural } from '../../core/units.ts';
import { isMemoryRed } from '../../core/verdict.ts';
import type { Config } from '../../store/config/schema.ts';
import { type Conditions, floorOn, type Room } from '../conditions.ts';

export type BatchPolicy = Config['batch'];

/** There is clearly room at four times the memory that the ramp asks for, and a quarter of the load. */
const CLEAR_ROOM_FACTOR = 4;
const CLEAR_ROOM_SPEEDUP = 5;

/** A fixed default would hold a batch for ever on a small machine. */
export const minAvailableOf = (room: Room, policy: BatchPolicy): number =>
  policy.minAvailable ?? floorOn(room, 1500 * MiB);
const stopAvailableOf = (room: Room, policy: BatchPolicy): number => policy.stopAvailable ?? floorOn(room, 500 * MiB);

export const usedPercent = ({ ramBytes, availableBytes, usedBytes = ramBytes - availableBytes }: Room): number =>
  (100 * usedBytes) / ramBytes;

/** How many jobs may run at a time. That starts at one, and grows by one at intervals. */
export class Ramp {
  private width = 1;
  private widenedAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly policy: BatchPolicy) {}

  /** A job that has ended is replaced at once. To run one more at a time takes a step. */
  allows(running: number, room: Room, now: number): boolean {
    if (running < this.width) return true;
    return running < this.policy.maxJobs && now - this.widenedAt >= this.stepMs(room);
  }

  /** `running` includes the job that has just started. */
  started(running: number, now: number): void {
    if (running > this.width || this.widenedAt === Number.NEGATIVE_INFINITY) this.widenedAt = now;
    this.width = Math.max(this.width, running);
  }

  /** After a hold the batch widens step by step again, so that it does not fill all its empty places at once. */
  held(running: number): void {
    if (running >= this.width) return;
    this.width = running + 1;
    this.widenedAt = Number.NEGATIVE_INFINITY;
  }

  private stepMs(room: Room): number {
    const { availableBytes, cores, load1 = Number.POSITIVE_INFINITY } = room;
    const { maxLoadPerCore, rampEvery } = this.policy;
    const minAvailable = minAvailableOf(room, this.policy);
    const isRoomy =
      availableBytes >= CLEAR_ROOM_FACTOR * minAvailable && load1 <= (maxLoadPerCore * cores) / CLEAR_ROOM_FACTOR;
    return isRoomy ? rampEvery / CLEAR_ROOM_SPEEDUP : rampEvery;
  }
}

/** The batch holds at a share used or at an amount available. This is whichever comes first, as a percentage used. */
export const stopPercent = (room: Room, policy: BatchPolicy): number =>
  Math.max(0, Math.min(policy.stopUsedPercent, 100 * (1 - stopAvailableOf(room, policy) / room.ramBytes)));

/** The limits on memory and load past which a batch starts no further job. */
export class StopLine {
  private overloadedAt?: number;

  constructor(private readonly policy: BatchPolicy) {}

  /** Why no job may start, if none may. Call it on every tick. Load never keeps a batch from running one job. */
  crossed({ verdict, room }: Conditions, running: number, now: number): string | undefined {
    const { stopUsedPercent, stopLoadPerCore, stopLoadFor } = this.policy;
    const isOverloaded = room?.load1 !== undefined && room.load1 > stopLoadPerCore * room.cores;
    this.overloadedAt = isOverloaded ? (this.overloadedAt ?? now) : undefined;

    if (isMemoryRed(verdict)) return 'memory is RED';
    if (!room) return undefined;
    if (usedPercent(room) > stopUsedPercent) {
      return `${usedPercent(room).toFixed(0)}% of RAM is used, past ${stopUsedPercent}%`;
    }
    const stopAvailable = stopAvailableOf(room, this.policy);
    if (room.availableBytes < stopAvailable) {
      return `${formatBytes(room.availableBytes)} is left, under ${formatBytes(stopAvailable)}`;
    }
    if (running === 0 || this.overloadedAt === undefined || now - this.overloadedAt < stopLoadFor) return undefined;
    const limit = `${stopLoadPerCore} times ${plural(room.cores, 'core')}`;
    return `load has stayed above ${limit} for ${formatDuration(stopLoadFor)}`;
  }
}
