import type { Snapshot } from '../core/snapshot.ts';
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
