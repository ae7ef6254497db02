import { READING_LIFE_MS } from '../core/snapshot.ts';

/** False across a sleep, a stall or a clock set back, where a difference between two readings means nothing. */
export const isUnbroken = (earlierAt: number, at: number): boolean =>
  at >= earlierAt && at - earlierAt <= READING_LIFE_MS;

/** How far a moving average with this time constant goes towards a reading made `elapsedMs` after the last. */
export const easing = (elapsedMs: number, timeConstantMs: number): number => 1 - Math.exp(-elapsedMs / timeConstantMs);
