// When a kill cannot wait for a save: since the signal, too much of the memory or disk that was left has gone.

import { statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import { tryLook } from '../core/errors.ts';
import { readMachineRoom } from '../probe/machine-room.ts';
import type { SaveLimits } from '../process/end/saving.ts';

/** Of a flooded volume's free space. Other programs need the rest. */
const DISK_SHARE = 0.25;

/** Call it before the signal. What cannot be measured is not waited for. */
export function watchUrgency(floodedFiles: string[]): NonNullable<SaveLimits['isUrgent']> {
  const readFree = (): number[] => floodedFiles.map((path) => tryLook(() => statfsSync(dirname(path)).bavail) ?? -1);
  const first = readFree();
  const isFilling = (): boolean =>
    readFree().some((free, at) => free < 0 || free < (1 - DISK_SHARE) * (first[at] ?? 0));
  const readRamLeft = (): number => tryLook(readMachineRoom)?.left?.ramBytes ?? 0;
  return ({ grownBytes }) => isFilling() || (grownBytes > 0 && grownBytes > readRamLeft());
}
