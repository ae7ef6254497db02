import { processTable } from '../../process/table.ts';
import type { Home } from '../../store/home.ts';
import { isJob } from '../lease.ts';
import { readLeases } from '../ledger.ts';
import { markersIn } from './marker.ts';

/** Whether this process is part of an admitted job, whose lease already covers it and must never be waited for. */
export function isInsideJob(home: Home, env: NodeJS.ProcessEnv): boolean {
  try {
    const jobs = readLeases(home)
      .filter(isJob)
      .filter(({ state }) => state !== 'waiting');
    if (jobs.length === 0) return false;
    if (jobs.some(({ id }) => markersIn(env).includes(id))) return true;
    // Some build tools clear the environment.
    return processTable
      .readAncestors(process.pid)
      .some(({ instanceId }) => jobs.some(({ holder }) => holder === instanceId));
  } catch {
    return false;
  }
}
