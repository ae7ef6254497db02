// When a kill cannot wait for a save: what it was to stop is about to fill the memory or the disk.

import { jobFloorOf } from '../admission/job/floor.ts';
import { tryLook } from '../core/errors.ts';
import { once } from '../core/once.ts';
import { MiB } from '../core/units.ts';
import { readMachineRoom } from '../probe/machine-room.ts';
import type { SaveLimits } from '../process/end/saving.ts';
import { tryStat } from '../store/files.ts';

/** More than a handler logs as it saves. */
const FLOOD_BYTES = MiB;

function isShortOfRam(): boolean {
  const room = tryLook(readMachineRoom);
  return !room?.left || room.left.ramBytes < 2 * jobFloorOf({ room }, {});
}

export function watchUrgency(floodedFiles: string[]): SaveLimits['isUrgent'] {
  const readSizes = (): (number | undefined)[] => floodedFiles.map((path) => tryStat(path)?.size);
  // From the first question, by when a handler has had its grace.
  const firstSizes = once(readSizes);
  // A deleted file cannot be measured by its path.
  const isFlooding = (): boolean =>
    readSizes().some((bytes, index) => bytes === undefined || bytes - (firstSizes()[index] ?? 0) > FLOOD_BYTES);
  return ({ hasGrown }) => isFlooding() || (hasGrown && isShortOfRam());
}
