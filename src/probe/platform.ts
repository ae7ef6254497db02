import type { Limit, PortsLimit, ProcessReading, Snapshot } from '../core/snapshot.ts';
import type { Table } from '../core/verdict.ts';
import type { Effort, ProcessTable } from '../process/types.ts';

/** The machine-wide counters, which are cheap enough for every tick. */
export type Vitals = Pick<Snapshot, 'host' | 'cpu' | 'memory' | 'limits'>;

/** What each process holds of a table. For ports, also how many are really taken. */
export interface Census {
  byPid: Map<number, number>;
  limit?: PortsLimit;
}

/** What differs between operating systems. */
export interface Platform {
  readonly processes: ProcessTable;
  /** What cannot be measured is `null`. */
  readVitals(effort: Effort): Promise<Vitals>;
  /** Again, now that a scan has counted the processes. `ports` has the number of TCP sockets, which is the most that are taken. */
  readLimits(): Vitals['limits'];
  /** It may be costly. In the process table, one that takes a single place is left out. */
  countTable(table: Table, processes: ProcessReading[], effort: Effort): Promise<Census>;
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
