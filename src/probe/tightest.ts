import type { Limit } from '../core/snapshot.ts';

/** The limit that is nearest to being reached, among those whose use and ceiling are both known. */
export function tightest(limits: Partial<Limit>[]): Limit | null {
  let nearest: Limit | null = null;
  for (const { used, max } of limits) {
    if (used !== undefined && max && (!nearest || used / max > nearest.used / nearest.max)) nearest = { used, max };
  }
  return nearest;
}
