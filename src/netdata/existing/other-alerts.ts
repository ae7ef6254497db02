// Someone who runs their own Netdata may write rules for our charts there. Their alerts count towards the light too.
import * as z from 'zod/mini';
import { type Alert, isRaised } from '../../core/alert.ts';
import { CHART_PREFIX } from '../../core/chart.ts';
import { safeName } from '../../core/safe-text.ts';
import type { BoundRule } from '../../rules/parser/rule.ts';
import type { Address } from '../../store/http.ts';
import { type Alarm, type Answer, askNetdata } from '../answer.ts';
import { getJson } from '../api.ts';

const NAME_LIMIT = 100;

const text = z.catch(z.string(), '');
const wordsSchema = z.object({ units: text, info: text, component: text });
const activeSchema = z.object({ alarms: z.record(z.string(), z.unknown()) });

/** The reverse of `keyOfAlert`. A chart's id has dots, and an alert's name has none. */
function partsOf(key: string): Pick<Alert, 'chart' | 'name'> {
  const dot = key.lastIndexOf('.');
  return { chart: key.slice(0, dot), name: safeName(key.slice(dot + 1), NAME_LIMIT) };
}

/** `details` is the alert's entry in `alarms`, if that could be read. */
function alertIn(key: string, { status, value }: Alarm, details: unknown): Alert {
  const { units = '', info = '', component = '' } = wordsSchema.safeParse(details).data ?? {};
  return { ...partsOf(key), status, value, units, info, component: component.toLowerCase(), isFeeder: false };
}

export async function askWithOthers(address: Address, expected: BoundRule[]): Promise<Answer> {
  const answer = await askNetdata(address);
  // By name, since a rule that the user has replaced may have stood on another chart.
  const known = new Set(expected.map(({ rule }) => rule.name));
  const raised = Object.entries(answer.alarms).flatMap(([key, alarm]) =>
    key.startsWith(CHART_PREFIX) && alarm && isRaised(alarm) && !known.has(partsOf(key).name) ? { key, alarm } : [],
  );
  if (raised.length === 0) return answer;
  const active = activeSchema.safeParse(await getJson(address, '/api/v1/alarms?active').catch(() => null)).data;
  return { ...answer, others: raised.map(({ key, alarm }) => alertIn(key, alarm, active?.alarms[key])) };
}
