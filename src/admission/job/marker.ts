// A job's marker is its lease id. Its processes inherit that in a variable, after those of the jobs around it.

import { tryLook } from '../../core/errors.ts';
import { once } from '../../core/once.ts';
import { processTable } from '../../process/table.ts';
import type { Home } from '../../store/home.ts';
import { isAbove, isJob, type JobLease } from '../lease.ts';
import { readLeases } from '../ledger.ts';

export const MARKER_VARIABLE = 'MAC_PRESSURE_RUN';

export const markersIn = (env: NodeJS.ProcessEnv): string[] => env[MARKER_VARIABLE]?.split(':') ?? [];

export function withMarker(env: NodeJS.ProcessEnv, marker: string): NodeJS.ProcessEnv {
  return { ...env, [MARKER_VARIABLE]: [...markersIn(env), marker].join(':') };
}

export function hasMarker(pid: number, marker: string, table = processTable): boolean {
  return markersIn({ [MARKER_VARIABLE]: table.readVariable(pid, MARKER_VARIABLE) }).includes(marker);
}

/** A test of whether this process is part of a job. It throws when it needs the process table and may not look. */
export function insideJobTest(env: NodeJS.ProcessEnv, table = processTable): (job: JobLease) => boolean {
  const ancestors = once(() => table.readAncestors(process.pid));
  // Some build tools clear the environment.
  return (job) => markersIn(env).includes(job.id) || isAbove(job, ancestors());
}

/** Whether this process is part of an admitted job, whose lease already covers it and must never be waited for. */
export function isInsideJob(home: Home, env: NodeJS.ProcessEnv, table = processTable): boolean {
  const isInside = insideJobTest(env, table);
  const jobs = tryLook(() => readLeases(home).filter(isJob)) ?? [];
  // Where a sandbox hides the ancestors, a later job may still be known by its marker.
  return jobs.some((job) => job.state !== 'waiting' && tryLook(() => isInside(job)));
}
