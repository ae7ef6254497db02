import type { Alert, AlertStatus } from '../core/alert.ts';
import { plural } from '../core/units.ts';
import { alertKey, alertOf, type BoundRule, reachSeconds } from '../rules/parser/rule.ts';
import { type Address, getJson } from './api.ts';

/** How late a sample or an evaluation may be. Samples come every 2 s. */
export const MAX_LATE_SECONDS = 10;

const EVALUATED: unknown[] = ['UNDEFINED', 'CLEAR', 'WARNING', 'CRITICAL'];

/** What Netdata said, unchecked. Times are seconds since the epoch. */
export interface Answer {
  alarms?: Record<string, { status?: unknown; value?: unknown; last_updated?: unknown } | null>;
  /** Raised on our charts by rules that only that Netdata has. */
  others?: Alert[];
  /** Of one of our charts. They are all fed together. */
  first_entry?: unknown;
  last_entry?: unknown;
}

/** `alarms_values` is a tenth the size of `alarms`, and the rules tell us the rest. */
export async function askNetdata(address: Address): Promise<Answer> {
  const values = await getJson(address, '/api/v1/alarms_values?all').catch((error: Error) => {
    throw new Error(`Netdata does not answer: ${error.message}`);
  });
  const chart = await getJson(address, '/api/v1/chart?chart=mac_pressure.ram').catch(() => ({}));
  return { ...(chart as Answer), ...(values as Answer) };
}

const secondsOf = (value: unknown): number => (typeof value === 'number' ? value : 0);

/** Why the answer is not about the present. Netdata goes on giving its last statuses through most of its troubles. */
export function whyStale(answer: Answer, expected: BoundRule[], now: number): string | undefined {
  const collectedAt = secondsOf(answer.last_entry);
  if (!collectedAt) return 'Netdata has no data from the mac_pressure plugin';
  if (Math.abs(now - collectedAt) > MAX_LATE_SECONDS) return "Netdata's mac_pressure plugin has stalled";
  const isFrozen = (bound: BoundRule): boolean => {
    const entry = answer.alarms?.[alertKey(bound)];
    const age = now - secondsOf(entry?.last_updated);
    const isFresh = age >= -MAX_LATE_SECONDS && age <= bound.rule.everySeconds + MAX_LATE_SECONDS;
    return EVALUATED.includes(entry?.status) && !isFresh;
  };
  return expected.some(isFrozen) ? "Netdata's alerts are frozen" : undefined;
}

/** Which of our rules the answer leaves out. What it says of the others still counts. */
export function whyIncomplete(answer: Answer, expected: BoundRule[], now: number): string | undefined {
  const missing = expected.filter((bound) => !answer.alarms?.[alertKey(bound)]);
  if (missing[0]) return `Netdata lacks ${plural(missing.length, 'alert')}, such as ${missing[0].rule.name}`;
  const overdue = expected.find((bound) => {
    const { rule } = bound;
    const isFilling = rule.lookup && now - secondsOf(answer.first_entry) < reachSeconds(rule) + MAX_LATE_SECONDS;
    return !isFilling && !EVALUATED.includes(answer.alarms?.[alertKey(bound)]?.status);
  });
  return overdue && `Netdata has not evaluated ${overdue.rule.name}`;
}

export function alertsIn(answer: Answer, expected: BoundRule[]): Alert[] {
  const alerts = expected.map((bound) => {
    const { status, value } = answer.alarms?.[alertKey(bound)] ?? {};
    return alertOf(bound, EVALUATED.includes(status) ? (status as AlertStatus) : 'UNINITIALIZED', value as number);
  });
  return [...alerts, ...(answer.others ?? [])];
}
