import type { Alert, AlertStatus } from '../../model/alert.ts';
import { plural } from '../../model/units.ts';
import { alertOf } from '../alert-of.ts';
import { alertKey, type BoundRule, reachSeconds } from '../rules/rule.ts';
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

export interface Doubt {
  cause: string;
  /** A start or a reload looks like this for a moment. */
  mayPass: boolean;
}

const secondsOf = (value: unknown): number => (typeof value === 'number' ? value : 0);

function doubtAlert(answer: Answer, bound: BoundRule, now: number): Doubt | undefined {
  const { rule } = bound;
  const entry = answer.alarms?.[alertKey(bound)];
  if (!EVALUATED.includes(entry?.status)) {
    const isFilling = rule.lookup && now - secondsOf(answer.first_entry) < reachSeconds(rule) + MAX_LATE_SECONDS;
    return isFilling ? undefined : { cause: `Netdata has not evaluated ${rule.name}`, mayPass: true };
  }
  const age = now - secondsOf(entry?.last_updated);
  const isFresh = age >= -MAX_LATE_SECONDS && age <= rule.everySeconds + MAX_LATE_SECONDS;
  return isFresh ? undefined : { cause: "Netdata's alerts are frozen", mayPass: false };
}

/** Why the answer cannot be trusted. Netdata goes on saying CLEAR through most of its troubles. */
export function doubtAnswer(answer: Answer, expected: BoundRule[], now: number): Doubt | undefined {
  const collectedAt = secondsOf(answer.last_entry);
  if (!collectedAt) return { cause: 'Netdata has no data from the mac_pressure plugin', mayPass: true };
  if (Math.abs(now - collectedAt) > MAX_LATE_SECONDS) {
    return { cause: "Netdata's mac_pressure plugin has stalled", mayPass: false };
  }
  const missing = expected.filter((bound) => !answer.alarms?.[alertKey(bound)]);
  if (missing[0]) {
    const cause = `Netdata lacks ${plural(missing.length, 'alert')}, such as ${missing[0].rule.name}`;
    return { cause, mayPass: true };
  }
  return expected.map((bound) => doubtAlert(answer, bound, now)).find(Boolean);
}

export function alertsIn(answer: Answer, expected: BoundRule[]): Alert[] {
  const alerts = expected.map((bound) => {
    const { status, value } = answer.alarms?.[alertKey(bound)] ?? {};
    return alertOf(bound, EVALUATED.includes(status) ? (status as AlertStatus) : 'UNINITIALIZED', value as number);
  });
  return [...alerts, ...(answer.others ?? [])];
}
