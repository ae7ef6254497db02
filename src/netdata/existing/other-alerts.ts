import { type Alert, isRaised } from '../../core/alert.ts';
import { safeName } from '../../core/safe-text.ts';
import { alertKey, type BoundRule } from '../../rules/parser/rule.ts';
import { type Answer, askNetdata } from '../answer.ts';
import { type Address, getJson } from '../api.ts';

const OUR_CHARTS = 'mac_pressure.';
const NAME_LIMIT = 100;

const textOf = (value: unknown): string => (typeof value === 'string' ? value : '');

/** `entry` is from `alarms` or `alarms_values`; the second has no more than a status and a value. */
function alertIn(key: string, entry: Record<string, unknown>): Alert {
  const dot = key.lastIndexOf('.');
  return {
    name: safeName(key.slice(dot + 1), NAME_LIMIT),
    chart: key.slice(0, dot),
    status: entry.status as Alert['status'],
    value: typeof entry.value === 'number' ? entry.value : null,
    units: textOf(entry.units),
    info: textOf(entry.info),
    component: textOf(entry.component).toLowerCase(),
    isFeeder: false,
  };
}

/** Someone who runs their own Netdata may write rules for our charts there. Those light the light too. */
export async function askWithOthers(address: Address, expected: BoundRule[]): Promise<Answer> {
  const answer = await askNetdata(address);
  const known = new Set(expected.map(alertKey));
  const raised = Object.entries(answer.alarms ?? {}).filter(
    ([key, entry]) => key.startsWith(OUR_CHARTS) && !known.has(key) && isRaised(Object(entry)),
  );
  if (raised.length === 0) return { ...answer, others: [] };
  const { alarms: details } = Object(await getJson(address, '/api/v1/alarms?active').catch(() => ({})));
  return { ...answer, others: raised.map(([key, entry]) => alertIn(key, { ...details?.[key], ...entry })) };
}
