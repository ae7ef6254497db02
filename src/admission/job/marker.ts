// A job's marker is its lease id. Its processes inherit that in a variable, after those of the jobs around it.

import { processTable } from '../../process/table.ts';
import type { Home } from '../../store/home.ts';
import { isAbove, isJob } from '../lease.ts';
import { readLeases } from '../ledger.ts';

export const MARKER_VARIABLE = 'MAC_PRESSURE_RUN';

export const markersIn = (env: NodeJS.ProcessEnv): string[] => env[MARKER_VARIABLE]?.split(':') ?? [];

export function withMarker(env: NodeJS.ProcessEnv, marker: string): NodeJS.ProcessEnv {
  return { ...env, [MARKER_VARIABLE]: [...markersIn(env), marker].join(':') };
}

export function hasMarker(pid: number, marker: string, table = processTable): boolean {
  return markersIn({ [MARKER_VARIABLE]: table.readVariable(pid, MARKER_VARIABLE) }).includes(marker);
}

/** Whether this process is part of an admitted job, whose lease already covers it and must never be waited for. */
export function isInsideJob(home: Home, env: NodeJS.ProcessEnv): boolean {
  try {
    const jobs = readLeases(home)
      .filter(isJob)
      .filter(({ state }) => state !== 'waiting');
    if (jobs.length === 0) return false;
    if (jobs.some(({ id }) => markersIn(env).includes(id))) return true;
    // Some build tools clear the environment.
    const ancestors = processTable.readAncestors(process.pid);
    return jobs.some((job) => isAbove(job, ancestors));
  } catch {
    return false;
  }
}
