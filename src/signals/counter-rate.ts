import { SECOND_MS } from '../core/units.ts';
import { isUnbroken } from './time.ts';

/** Turns a counter into a rate per second: `null` at first, across a gap, and when the counter starts over. */
export class CounterRate {
  perSecond: number | null = null;
  #last?: { at: number; count: number };

  /** `isAwake` says that the machine ran since the last reading, however long ago that was. */
  add(at: number, count: number | undefined, isAwake = false): void {
    const last = this.#last;
    if (last?.at === at) return;
    this.#last = count === undefined ? undefined : { at, count };
    const isComparable = last && count !== undefined && count >= last.count && (isAwake || isUnbroken(last.at, at));
    this.perSecond = isComparable ? ((count - last.count) * SECOND_MS) / (at - last.at) : null;
  }
}
