import { sumOf } from '../../core/lists.ts';
import { DAY_MS, HOUR_MS } from '../../core/units.ts';
import { LIGHTS, type Light } from '../../core/verdict.ts';
import { type AlertTally, emptyTally, entryFor, type Tally } from '../tally.ts';
import { type Aftermath, foretoldTrouble } from './foretold.ts';

// When the report calls an alert noise. These are guesses, and change no light. The two hours, and a period counted as
// at least a day, keep one real incident in a short history from being called noise.
const NOISY_SHARE = 0.1;
const NOISY_LIT_MS = 2 * HOUR_MS;
const NOISY_RAISES_PER_DAY = 10;

export interface AlertTotal extends AlertTally {
  /** Of the time watched, 0 to 1. */
  share: number;
  /** Why it has become noise. */
  noise: 'lit-too-long' | 'raised-too-often' | null;
}

export interface Totals {
  watchedMs: number;
  lights: Record<Light, { ms: number; share: number }>;
  /** The longest lit first. */
  alerts: AlertTotal[];
}

function noiseOf({ litMs, raised }: AlertTally, watchedMs: number): AlertTotal['noise'] {
  if (litMs >= Math.max(NOISY_LIT_MS, NOISY_SHARE * watchedMs)) return 'lit-too-long';
  return raised >= NOISY_RAISES_PER_DAY * Math.max(1, watchedMs / DAY_MS) ? 'raised-too-often' : null;
}

/** A tally that began before `since` counts in proportion. */
function sum(tallies: Tally[], since: number): Tally {
  const total = emptyTally(since);
  for (const { from, to, ms, alerts } of tallies) {
    const part = from < since ? (to - since) / (to - from) : 1;
    for (const light of LIGHTS) total.ms[light] += Math.round(ms[light] * part);
    for (const alert of alerts) {
      const entry = entryFor(total, alert.alert);
      for (const key of ['litMs', 'redMs', 'recoveringMs', 'raised'] as const)
        entry[key] += Math.round(alert[key] * part);
    }
  }
  return total;
}

export function totalsOf(tallies: Tally[], since: number, aftermath: Aftermath): Totals {
  const { ms, alerts } = sum(tallies, since);
  const watchedMs = sumOf(LIGHTS, (light) => ms[light]);
  const shareOf = (partMs: number): number => (watchedMs > 0 ? Number((partMs / watchedMs).toPrecision(4)) : 0);
  const lights = Object.fromEntries(LIGHTS.map((light) => [light, { ms: ms[light], share: shareOf(ms[light]) }]));
  const isRare = (name: string): boolean => alerts.some((tally) => tally.alert === name && !noiseOf(tally, watchedMs));
  const judged = (tally: AlertTally): AlertTotal['noise'] => {
    const noise = noiseOf(tally, watchedMs);
    return noise && !foretoldTrouble(tally.alert, tallies, aftermath, isRare) ? noise : null;
  };
  return {
    watchedMs,
    lights: lights as Totals['lights'],
    alerts: alerts
      .map((alert) => ({ ...alert, share: shareOf(alert.litMs), noise: judged(alert) }))
      .sort((a, b) => b.litMs - a.litMs),
  };
}
