// When a kill cannot wait for a save: what it was to stop is using up the memory or the disk.

import { statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import { jobFloorOf } from '../admission/job/floor.ts';
import { watchRunningOut } from '../brake/running-out.ts';
import { tryLook } from '../core/errors.ts';
import { readMachineRoom } from '../probe/machine-room.ts';
import type { SaveLimits } from '../process/end/saving.ts';
import { tryStat } from '../store/files.ts';

/** Of a flooded volume's free space. Other programs need the rest. */
const DISK_SHARE = 0.25;

/** The file's folder may have been deleted with it. */
function readFreeBytes(path: string): number {
  const volume = tryLook(() => statfsSync(path));
  if (volume) return volume.bavail * volume.bsize;
  return dirname(path) === path ? 0 : readFreeBytes(dirname(path));
}

function watchFlood(file: string): () => boolean {
  const [freeBytes, firstBytes] = [readFreeBytes(file), tryStat(file)?.size];
  // A deleted file shows only in what its volume loses.
  const readTaken = (): number =>
    firstBytes === undefined ? freeBytes - readFreeBytes(file) : (tryStat(file)?.size ?? 0) - firstBytes;
  return () => readTaken() > DISK_SHARE * freeBytes;
}

/** Call it before the signal. Where memory cannot be measured, only a visible save may grow. */
export function watchUrgency(floodedFiles: string[]): NonNullable<SaveLimits['isUrgent']> {
  const floods = floodedFiles.map(watchFlood);
  const room = tryLook(readMachineRoom);
  const readLeft = (): number => tryLook(readMachineRoom)?.left?.ramBytes ?? 0;
  const isRunningOut = watchRunningOut(readLeft, jobFloorOf({ room }, {}), room?.left?.ramBytes ?? 0);
  return ({ grownBytes, hasNewFile }) =>
    floods.some((isFilling) => isFilling()) ||
    (grownBytes > 0 && (isRunningOut() || (!hasNewFile && grownBytes > readLeft())));
}
