// What the watchdog does with a job, given the ledger and the machine. Pure.

import type { Config } from '../../model/config/schema.ts';
import { sumOf } from '../../model/lists.ts';
import { formatBytes, formatDuration, MiB, SECOND_MS } from '../../model/units.ts';
import type { ListedProcess, Verdict } from '../../model/verdict.ts';
import { type Conditions, isMemoryRed, type Room } from '../conditions.ts';
import { admittedJobs, elapsedMs, type JobLease, totalHeldBytes } from '../lease.ts';
import type { Ledger } from '../ledger.ts';
import type { MeasuredProcess } from './job.ts';

const LINE_SHARE_OF_RAM = 0.8;
const LEAST_LINE_BYTES = 3500 * MiB;
/** One pause gets this long to show its effect before the next job is paused too. */
const PAUSE_SPACING_MS = 5 * SECOND_MS;
/** Start times have whole seconds on macOS, and move with the clock on Linux. */
const START_SLACK_MS = 2 * SECOND_MS;

export type WatchPolicy = Pick<Config['run'], 'budget' | 'pauseBelow' | 'pauseTrial' | 'maxPause'>;

export interface Order {
  action: 'stop' | 'pause' | 'resume';
  why: string;
  /** On a resume: it is not paused again before this. */
  sparedUntil?: number;
}

export const defaultLineBytes = (room: Room | undefined): number =>
  room ? Math.max(LEAST_LINE_BYTES, room.ramBytes * LINE_SHARE_OF_RAM) : Number.POSITIVE_INFINITY;

export const bytesOf = (rows: MeasuredProcess[]): number => sumOf(rows, (row) => row.memoryBytes);

function isListedAs(row: MeasuredProcess, listed: ListedProcess): boolean {
  if (row.pid !== listed.pid) return false;
  return listed.identity
    ? row.identity === listed.identity
    : elapsedMs(row.startedAt, listed.startedAt) <= START_SLACK_MS;
}

/** A culprit can span several jobs and other programs, so the job must hold most of it. */
export function isTopCulprit(verdict: Verdict, tree: MeasuredProcess[], table: MeasuredProcess[]): boolean {
  const top = verdict.culprits.find(({ resource }) => resource === 'memory');
  if (!top || !isMemoryRed(verdict)) return false;
  const blamedBytes = (rows: MeasuredProcess[]): number =>
    bytesOf(rows.filter((row) => top.processes.some((listed) => isListedAs(row, listed))));
  return blamedBytes(tree) > blamedBytes(table) / 2;
}

function shortage({ leases }: Ledger, { verdict, room }: Conditions, floorBytes: number, budget?: number) {
  if (isMemoryRed(verdict)) return 'memory is RED';
  if (room && room.availableBytes < floorBytes) return `only ${formatBytes(room.availableBytes)} is available`;
  const heldBytes = totalHeldBytes(leases);
  if (budget === undefined || heldBytes <= budget) return undefined;
  return `jobs hold ${formatBytes(heldBytes)}, over the budget of ${formatBytes(budget)}`;
}

/** The oldest running job is never paused, so something always moves towards giving memory back. */
function isNextToPause(job: JobLease, { leases, now }: Ledger): boolean {
  const running = admittedJobs(leases, now).filter(({ state }) => state === 'running');
  return running.slice(1).findLast(({ sparedUntil = 0 }) => sparedUntil <= now) === job;
}

function whileRunning(job: JobLease, ledger: Ledger, conditions: Conditions, policy: WatchPolicy): Order | undefined {
  const why = shortage(ledger, conditions, policy.pauseBelow, policy.budget);
  const isSettling = admittedJobs(ledger.leases, ledger.now).some(
    ({ pausedAt = 0 }) => elapsedMs(pausedAt, ledger.now) < PAUSE_SPACING_MS,
  );
  return why && !isSettling && isNextToPause(job, ledger) ? { action: 'pause', why } : undefined;
}

function whilePaused(job: JobLease, ledger: Ledger, conditions: Conditions, policy: WatchPolicy): Order | undefined {
  const { leases, now } = ledger;
  // The running jobs may be waiting for this one, through a pipe or a lock.
  if (elapsedMs(job.pausedAt as number, now) >= policy.maxPause) {
    const why = `it has been paused for ${formatDuration(policy.maxPause)}`;
    return { action: 'resume', why, sparedUntil: now + policy.maxPause };
  }
  const jobs = admittedJobs(leases, now);
  if (jobs.find(({ state }) => state === 'paused') !== job) return undefined;
  if (!jobs.some(({ state }) => state === 'running')) return { action: 'resume', why: 'no other job is running' };
  // Twice the bar, so that it does not flap.
  if (shortage(ledger, conditions, 2 * policy.pauseBelow, policy.budget)) return undefined;
  return { action: 'resume', why: 'there is room again' };
}

export function orderFor(
  job: JobLease,
  ledger: Ledger,
  conditions: Conditions & { isTopCulprit: boolean },
  policy: WatchPolicy,
): Order | undefined {
  const isPaused = job.state === 'paused';
  if (!conditions.isTopCulprit) return (isPaused ? whilePaused : whileRunning)(job, ledger, conditions, policy);
  const why = `memory is RED, and this job is the top culprit with ${formatBytes(job.heldBytes)}`;
  if (!isPaused) return { action: isNextToPause(job, ledger) ? 'pause' : 'stop', why };
  if (elapsedMs(job.pausedAt as number, ledger.now) < policy.pauseTrial) return undefined;
  return { action: 'stop', why: `${why}; pausing it was not enough` };
}
