// Whether a job may start now. Pure: the leases, the machine and the limits go in.

import { forHeavyWork } from '../core/heavy-work.ts';
import { formatBytes, MiB, plural } from '../core/units.ts';
import type { Config } from '../store/config/schema.ts';
import { type Conditions, describeLight, floorOn } from './conditions.ts';
import {
  admittedJobs,
  isAttended,
  isJob,
  type JobLease,
  type Lease,
  totalHeldBytes,
  totalReservedBytes,
} from './lease.ts';

const DEFAULT_FLOOR_BYTES = 1200 * MiB;

export type QueuePolicy = Pick<Config['run'], 'budget' | 'maxOvertakes'>;
type RoomRequest = Pick<JobLease, 'expectedBytes' | 'needs'>;

/** Why a job may not start yet. */
export interface Hold {
  cause: 'light' | 'load' | 'memory' | 'budget' | 'paused' | 'turn' | 'lock';
  /** Completes "waiting: …". */
  text: string;
}

export function lightHold({ verdict }: Conditions): Hold | undefined {
  const work = forHeavyWork(verdict);
  return work.light === 'RED' ? { cause: 'light', text: describeLight(work) } : undefined;
}

function loadHold({ needs }: RoomRequest, { room }: Conditions): Hold | undefined {
  if (room?.load1 === undefined || room.load1 <= needs.maxLoadPerCore * room.cores) return undefined;
  const limit = `${needs.maxLoadPerCore} times ${plural(room.cores, 'core')}`;
  return { cause: 'load', text: `load is ${room.load1.toFixed(1)}, above ${limit}` };
}

function memoryHold(needs: RoomRequest['needs'], wantedBytes: number, reservedBytes: number, { room }: Conditions) {
  if (!room) return undefined;
  const floorBytes = needs.floorBytes ?? floorOn(room, DEFAULT_FLOOR_BYTES);
  if (room.availableBytes - reservedBytes - wantedBytes >= floorBytes) return undefined;
  const figures = [
    `${formatBytes(room.availableBytes)} available`,
    ...(reservedBytes > 0 ? [`${formatBytes(reservedBytes)} of it reserved`] : []),
    ...(wantedBytes > 0 ? [`${formatBytes(wantedBytes)} wanted`] : []),
  ];
  return { cause: 'memory', text: `under ${formatBytes(floorBytes)} would remain (${figures.join(', ')})` } as const;
}

function budgetHold(wantedBytes: number, claimedBytes: number, budget: number | undefined): Hold | undefined {
  if (budget === undefined || claimedBytes + wantedBytes <= budget) return undefined;
  const taken = `${formatBytes(claimedBytes)} of the ${formatBytes(budget)} budget is taken`;
  return { cause: 'budget', text: `${taken}, and ${formatBytes(wantedBytes)} is wanted` };
}

/** What keeps this request from fitting beside the leases, whoever else is waiting. */
export function roomHold(
  request: RoomRequest,
  leases: Lease[],
  conditions: Conditions,
  { budget }: QueuePolicy,
  now: number,
): Hold | undefined {
  const admitted = admittedJobs(leases, now);
  // Load that raises no alert, and that no job of ours causes, may stay for good, so it is not waited out.
  const heedsLoad = admitted.length > 0 || forHeavyWork(conditions.verdict).light === 'YELLOW';
  const unhealthy = lightHold(conditions) ?? (heedsLoad ? loadHold(request, conditions) : undefined);
  if (unhealthy) return unhealthy;
  // With no job to wait for, waiting cannot help: even one too large for the machine or the budget gets its try.
  if (admitted.length === 0) return memoryHold(request.needs, 0, 0, conditions);
  if (admitted.some((job) => job.state === 'paused')) return { cause: 'paused', text: 'a paused job goes first' };
  const reservedBytes = totalReservedBytes(leases, now);
  return (
    memoryHold(request.needs, request.expectedBytes, reservedBytes, conditions) ??
    budgetHold(request.expectedBytes, reservedBytes + totalHeldBytes(leases), budget)
  );
}

export type Turn = { hold: Hold } | { passes: JobLease[] };

/** The machine as it would be if every job had ended. */
function onceIdle({ verdict, room }: Conditions, leases: Lease[]): Conditions {
  return { verdict, room: room && { ...room, availableBytes: room.availableBytes + totalHeldBytes(leases) } };
}

/**
 * First come, first served, except that a job which fits may pass ones that do not, so that room is not left idle.
 * Each can be passed only so often; then the room is saved up for it. `passes` lists those that it passes.
 */
export function takeTurn(
  job: JobLease,
  leases: Lease[],
  conditions: Conditions,
  policy: QueuePolicy,
  now: number,
): Turn {
  const ahead = leases
    .slice(0, leases.indexOf(job))
    .filter(isJob)
    .filter((other) => other.state === 'waiting' && isAttended(other, now));
  // Those ahead that fit are about to start, so their room is not on offer.
  const promised = [...leases];
  const passes: JobLease[] = [];
  for (const other of ahead) {
    if (!roomHold(other, promised, conditions, policy, now)) promised.push({ ...other, state: 'running' });
    // No room is saved for a job that would be held even if all the others ended.
    else if (!roomHold(other, [], onceIdle(conditions, leases), policy, now)) passes.push(other);
  }
  const hold = roomHold(job, promised, conditions, policy, now);
  if (hold) return { hold };
  if (passes.every((other) => other.overtaken < policy.maxOvertakes)) return { passes };
  return { hold: { cause: 'turn', text: `${plural(ahead.length, 'job')} ahead in the queue` } };
}
