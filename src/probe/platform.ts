import type { Limit, Snapshot } from '../core/snapshot.ts';
import type { Effort, ProcessTable } from '../process/types.ts';

/** The machine-wide counters, which are cheap enough for every tick. */
export type Vitals = Pick<Snapshot, 'host' | 'cpu' | 'memory' | 'limits'>;

/** What differs between operating systems. */
export interface Platform {
  readonly processes: ProcessTable;
  /** What cannot be measured is `null`. */
  readVitals(effort: Effort): Promise<Vitals>;
  /** Again, now that a scan has counted the processes. */
  readLimits(): Vitals['limits'];
  close(): void;
}

/** The limit that is nearest to being reached, among those whose use and ceiling are both known. */
export function tightest(limits: Partial<Limit>[]): Limit | null {
  let nearest: Limit | null = null;
  for (const { used, max } of limits) {
    if (used !== undefined && max && (!nearest || used / max > nearest.used / nearest.max)) nearest = { used, max };
  }
  return nearest;
}
