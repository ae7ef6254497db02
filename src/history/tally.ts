// A tally says how long each light and each alert stood within one span of time.

import * as z from 'zod/mini';
import { MINUTE_MS } from '../core/units.ts';
import { LIGHTS, type Verdict } from '../core/verdict.ts';

/** Totals per span, not a line per change: a light that flaps takes no more room than one that is steady. */
export const TALLY_SPAN_MS = 15 * MINUTE_MS;

const amount = z.number().check(z.minimum(0));

const alertTallySchema = z.object({
  alert: z.string(),
  litMs: amount,
  /** Parts of `litMs`. */
  redMs: amount,
  recoveringMs: amount,
  raised: amount,
});

export const tallySchema = z.object({
  v: z.literal(1),
  from: z.number(),
  to: z.number(),
  ms: z.record(z.enum(LIGHTS), amount),
  alerts: z.array(alertTallySchema),
});

export type AlertTally = z.output<typeof alertTallySchema>;
export type Tally = z.output<typeof tallySchema>;

export const emptyTally = (at: number): Tally => ({
  v: 1,
  from: at,
  to: at,
  ms: { GREEN: 0, YELLOW: 0, RED: 0, UNKNOWN: 0 },
  alerts: [],
});

/** The alert's entry, which is added if there is none yet. */
export function entryFor({ alerts }: Tally, alert: string): AlertTally {
  const found = alerts.find((entry) => entry.alert === alert);
  if (found) return found;
  const entry = { alert, litMs: 0, redMs: 0, recoveringMs: 0, raised: 0 };
  alerts.push(entry);
  return entry;
}

/** Counts the time for which `verdict` stood. */
export function tallyTime(tally: Tally, verdict: Verdict, ms: number): void {
  tally.ms[verdict.light] += ms;
  for (const reason of verdict.reasons) {
    const entry = entryFor(tally, reason.alert);
    entry.litMs += ms;
    if (reason.light === 'RED') entry.redMs += ms;
    if (reason.recovering) entry.recoveringMs += ms;
  }
}

/** Counts each alert that was not lit before. From YELLOW to RED it is still the same raise. */
export function tallyRaised(tally: Tally, verdict: Verdict, before: Verdict | undefined): void {
  // One that appears as recovering was only hidden by another alert.
  for (const alert of verdict.reasons.flatMap((reason) => (reason.recovering ? [] : reason.alert))) {
    if (!before?.reasons.some((reason) => reason.alert === alert)) entryFor(tally, alert).raised++;
  }
}
