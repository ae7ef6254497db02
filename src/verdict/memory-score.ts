import type { Size } from '../signals/usage.ts';

/** What it holds, times how easy its fix is, plus what it gained: the more lately, the more that counts. */
export function memoryScore(size: Size, ease: number): number {
  const gain = (before: number): number => Math.max(0, size.bytes - before);
  return ease * size.bytes + gain(size.hourAgoBytes) + 2 * gain(size.minutesAgoBytes) + 4 * gain(size.secondsAgoBytes);
}
