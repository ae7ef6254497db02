import type { MemoryReading } from '../core/snapshot.ts';

/** Keeps rising when "used" saturates, since what no longer fits goes to the compressor and then to swap. */
export const demandBytes = (memory: MemoryReading): number =>
  memory.usedBytes + (memory.compressedBytes ?? 0) + (memory.swapUsedBytes ?? 0);
