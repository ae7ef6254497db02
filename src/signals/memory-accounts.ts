import type { MemoryReading } from '../core/snapshot.ts';
import { demandBytes } from './demand.ts';
import { Averager, firstSize, type Size } from './usage.ts';

/** The whole machine's memory at each scan of the processes, followed as theirs is so that the two can be compared. */
export interface MemoryAccounts {
  demand: Size;
  inProcesses: Size;
  /** In use, but in no process, no shared memory and not the kernel's. Swap is left out, since it may be weeks old. */
  unseen: Size;
}

export class MemoryAccountant {
  /** Left out while memory is not measured. */
  accounts?: MemoryAccounts;
  private scannedAt?: number;

  /** `heldBytes` is what all processes hold. */
  scan(at: number, heldBytes: number, memory: MemoryReading | undefined): void {
    const averager = new Averager(at, this.scannedAt);
    const follow = (name: keyof MemoryAccounts, bytes: number): Size => {
      const size = this.accounts?.[name] ?? firstSize(bytes, false);
      averager.addSize(size, bytes);
      return size;
    };
    const { swapUsedBytes = 0, sharedBytes = 0, wiredBytes = 0 } = memory ?? {};
    this.accounts = memory && {
      demand: follow('demand', demandBytes(memory)),
      inProcesses: follow('inProcesses', heldBytes),
      unseen: follow('unseen', Math.max(0, demandBytes(memory) - swapUsedBytes - heldBytes - sharedBytes - wiredBytes)),
    };
    this.scannedAt = at;
  }
}
