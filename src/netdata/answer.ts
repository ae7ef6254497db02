// Asks a Netdata for its alerts, and judges whether the answer can be believed.
import * as z from 'zod/mini';
import { ALERT_STATUSES, type Alert } from '../core/alert.ts';
import { plural } from '../core/units.ts';
import { alertKey, alertOf, type BoundRule, reachSeconds } from '../rules/parser/rule.ts';
import { reportWithRecovery } from '../rules/recovery.ts';
import { contextOf } from '../signals/charts.ts';
import type { Address } from '../store/http.ts';
import { getJson } from './api.ts';

/** How late a sample or an evaluation may be. Samples come every 2 s. */
const MAX_LATE_SECONDS = 10;

/** Since the epoch, and 0 when it is not given. */
const seconds = z.catch(z.number(), 0);

const alarmSchema = z.object({
  /** Any other status, such as REMOVED, means that the rule has not been evaluated. */
  status: z.catch(z.enum(ALERT_STATUSES), 'UNINITIALIZED'),
  value: z.catch(z.nullable(z.number()), null),
  last_updated: seconds,
});
export type Alarm = z.output<typeof alarmSchema>;

/** The parts that we use of `alarms_values` and of `chart`. A field of another shape costs only itself. */
export const answerSchema = z.object({
  /** By `CHART.NAME`. */
  alarms: z.catch(z.record(z.string(), z.catch(z.nullable(alarmSchema), null)), {}),
  /** Of one of our charts. They are all fed together. */
  first_entry: seconds,
  last_entry: seconds,
});

export type Answer = z.output<typeof answerSchema> & {
  /** Raised on our charts by rules that only that Netdata has. */
  others?: Alert[];
};

/** `alarms_values` is a tenth the size of `alarms`, and the rules tell us the rest. */
export async function askNetdata(address: Address): Promise<Answer> {
  const values = await getJson(address, '/api/v1/alarms_values?all').catch((error: Error) => {
    throw new Error(`Netdata does not answer: ${error.message}`);
  });
  const chart = await getJson(address, `/api/v1/chart?chart=${contextOf('ram')}`).catch(() => ({}));
  return answerSchema.parse({ ...Object(chart), ...Object(values) });
}

function evaluated({ alarms }: Answer, bound: BoundRule): Alarm | undefined {
  const alarm = alarms[alertKey(bound)];
  return alarm && alarm.status !== 'UNINITIALIZED' ? alarm : undefined;
}

/** Why the answer is not about the present. Netdata goes on giving its last statuses through most of its troubles. */
export function whyStale(answer: Answer, expected: BoundRule[], now: number): string | undefined {
  if (!answer.last_entry) return 'Netdata has no data from the mac_pressure plugin';
  if (Math.abs(now - answer.last_entry) > MAX_LATE_SECONDS) return "Netdata's mac_pressure plugin has stalled";
  const isFrozen = (bound: BoundRule): boolean => {
    const age = now - (evaluated(answer, bound)?.last_updated ?? now);
    return age < -MAX_LATE_SECONDS || age > bound.rule.everySeconds + MAX_LATE_SECONDS;
  };
  return expected.some(isFrozen) ? "Netdata's alerts are frozen" : undefined;
}

/** Which of our rules the answer leaves out. What it says of the others still counts. */
export function whyIncomplete(answer: Answer, expected: BoundRule[], now: number): string | undefined {
  const missing = expected.filter((bound) => !answer.alarms[alertKey(bound)]);
  if (missing[0]) return `Netdata lacks ${plural(missing.length, 'alert')}, such as ${missing[0].rule.name}`;
  const overdue = expected.find((bound) => {
    const { rule } = bound;
    const isFilling = rule.lookup && now - answer.first_entry < reachSeconds(rule) + MAX_LATE_SECONDS;
    return !isFilling && !evaluated(answer, bound);
  });
  return overdue && `Netdata has not evaluated ${overdue.rule.name}`;
}

export function alertsIn(answer: Answer, expected: BoundRule[]): Alert[] {
  const answered = expected.map((bound) => {
    const { status = 'UNINITIALIZED', value = null } = answer.alarms[alertKey(bound)] ?? {};
    return { bound, report: () => alertOf(bound, status, value) };
  });
  return [...reportWithRecovery(answered), ...(answer.others ?? [])];
}
