import { tryLook } from '../core/errors.ts';
import { printable } from '../core/safe-text.ts';
import type { Verdict } from '../core/verdict.ts';
import type { MachineRoom } from '../probe/machine-room.ts';
import { readMachineRoom } from '../probe/machine-room.ts';
import type { Home } from '../store/home.ts';
import { readEffectiveVerdict } from '../store/light/read-verdict.ts';

/** The machine's memory and load. Only our own reading has `usedBytes` and `left`. */
export type Room = NonNullable<Verdict['room']> & Partial<Pick<MachineRoom, 'usedBytes' | 'left'>>;

/** The state of the machine, as far as admission goes. */
export interface Conditions {
  verdict: Verdict;
  /** Left out when memory cannot be measured. */
  room?: Room;
}

/** A default floor never takes more than a quarter of the RAM. */
export const floorOn = (room: Room, floorBytes: number): number => Math.min(floorBytes, room.ramBytes / 4);

export function describeLight({ light, reasons: [worst] }: Verdict): string {
  return `the light is ${light}${worst ? ` (${printable(worst.text, 160)})` : ''}`;
}

/**
 * Our own reading is fresher than the monitor's, and needs no monitor. The verdict's stands in where a sandbox forbids
 * measuring, and while a trace plays in place of the machine.
 */
export function readConditions(home: Home, measure: () => Room = readMachineRoom): Conditions {
  const verdict = readEffectiveVerdict(home);
  if (verdict.source === 'trace' && verdict.light !== 'UNKNOWN' && verdict.room) return { verdict, room: verdict.room };
  return { verdict, room: tryLook(measure) ?? verdict.room };
}
