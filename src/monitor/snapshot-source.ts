import type { Os } from '../core/kinds.ts';
import type { ProcessReading, Snapshot } from '../core/snapshot.ts';
import type { Verdict } from '../core/verdict.ts';
import { Probe } from '../probe/probe.ts';
import type { Home } from '../store/home.ts';

export const TICK_MS = 2000;

export const thisOs = (): Os => (process.platform === 'darwin' ? 'darwin' : 'linux');

/** Where the loop's snapshots come from: the machine, or a trace. */
export interface SnapshotSource {
  kind: Verdict['source'];
  os: Os;
  /** Oldest first. `isLit` makes the costly readings worth taking, and `blamed` are the volumes to search. */
  read(isLit: boolean, blamed?: string[]): Promise<[Snapshot, ...Snapshot[]]>;
  /** The process table and the other slow sections, now. A trace cannot be asked. */
  scan?(): Promise<Snapshot>;
  /** The process table alone, which is quicker. */
  readProcesses?(): Promise<ProcessReading[]>;
  close(): void;
}

export function liveSource(home: Home): SnapshotSource {
  const probe = new Probe({ home });
  return {
    kind: 'live',
    os: thisOs(),
    read: async (isLit, blamed) => [await probe.read({ detail: isLit, search: blamed })],
    async scan() {
      // The counters were read a moment ago, and a rate over so short a time would be noise.
      const { cpu: _cpu, memory: _memory, disk: _disk, ...slow } = await probe.read({ processes: true, detail: true });
      return slow;
    },
    readProcesses: () => probe.readProcesses(),
    close: () => probe.close(),
  };
}
