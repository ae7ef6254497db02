import { readMachineRoom } from '../probe/machine-room.ts';
import type { Home } from '../store/home.ts';
import { readEffectiveVerdict } from '../store/light/read-verdict.ts';
import type { Conditions, Room } from './conditions.ts';

/**
 * Our own reading is fresher than the monitor's, and needs no monitor. The verdict's stands in where a sandbox forbids
 * measuring, and while a trace plays in place of the machine.
 */
export function readConditions(home: Home, measure: () => Room = readMachineRoom): Conditions {
  const verdict = readEffectiveVerdict(home);
  if (verdict.source === 'trace' && verdict.light !== 'UNKNOWN' && verdict.room) return { verdict, room: verdict.room };
  try {
    return { verdict, room: measure() };
  } catch {
    return { verdict, room: verdict.room };
  }
}
