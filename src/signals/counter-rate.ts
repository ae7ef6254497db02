import { SECOND_MS } from '../model/units.ts';
import { isUnbroken } from './time.ts';

/** Turns a counter into a rate per second: `null` at first, across a gap, and when the counter starts over. */
export class CounterRate {
  perSecond: number | null = null;
  #last?: { at: number; count: number };

  add(at: number, count: number | undefined): void {
    const last = this.#last;
    if (last?.at === at) return;
    this.#last = count === undefined ? undefined : { at, count };
    const isComparable = last && count !== undefined && count >= last.count && isUnbroken(last.at, at);
    this.perSecond = isComparable ? ((count - last.count) * SECOND_MS) / (at - last.at) : null;
  }
}
