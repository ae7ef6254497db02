// Which job waits at a line that the user set, `run.budget` or `run.pauseBelow`, whoever took the memory. Pure.
// Neither has a default, since a paused job keeps its locks and its timers run on.

import { elapsedMs } from '../../core/cadence.ts';
import { formatBytes, formatDuration } from '../../core/units.ts';
import type { Config } from '../../store/config/schema.ts';
import type { Conditions } from '../conditions.ts';
import { admittedJobs, isAttended, type JobLease, totalHeldBytes } from '../lease.ts';
import type { Ledger } from '../ledger.ts';

export type WatchPolicy = Pick<Config['run'], 'budget' | 'pauseBelow' | 'pauseTrial' | 'maxPause'>;

export interface PauseDecision {
  action: 'pause' | 'resume';
  why: string;
  /** On a resume: it is not paused again before this. */
  sparedUntil?: number;
}

export const hasPauseLine = ({ budget, pauseBelow }: WatchPolicy): boolean => budget !== undefined || !!pauseBelow;

function crossedLine({ leases }: Ledger, { room }: Conditions, floorBytes: number, budget?: number) {
  if (room && room.availableBytes < floorBytes) return `only ${formatBytes(room.availableBytes)} is available`;
  const heldBytes = totalHeldBytes(leases);
  if (budget === undefined || heldBytes <= budget) return undefined;
  return `jobs hold ${formatBytes(heldBytes)}, over the budget of ${formatBytes(budget)}`;
}

/** The youngest comes last. The oldest running job is never paused, so something always moves towards giving memory back. */
function pausableJobs({ leases, now }: Ledger): JobLease[] {
  const running = admittedJobs(leases, now).filter(({ state }) => state === 'running');
  return running.slice(1).filter((it) => isAttended(it, now) && !it.mustRun);
}

function whileRunning(
  job: JobLease,
  ledger: Ledger,
  conditions: Conditions,
  policy: WatchPolicy,
): PauseDecision | undefined {
  const why = crossedLine(ledger, conditions, policy.pauseBelow ?? 0, policy.budget);
  // One pause gets time to show its effect before the next job is paused too.
  const isSettling = admittedJobs(ledger.leases, ledger.now).some(
    ({ pausedAt = 0 }) => elapsedMs(pausedAt, ledger.now) < policy.pauseTrial,
  );
  return why && !isSettling && pausableJobs(ledger).at(-1) === job ? { action: 'pause', why } : undefined;
}

function whilePaused(
  job: JobLease,
  ledger: Ledger,
  conditions: Conditions,
  policy: WatchPolicy,
): PauseDecision | undefined {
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
  if (crossedLine(ledger, conditions, 2 * (policy.pauseBelow ?? 0), policy.budget)) return undefined;
  return { action: 'resume', why: 'there is room again' };
}

export function decidePause(
  job: JobLease,
  ledger: Ledger,
  conditions: Conditions,
  policy: WatchPolicy,
): PauseDecision | undefined {
  return (job.state === 'paused' ? whilePaused : whileRunning)(job, ledger, conditions, policy);
}
