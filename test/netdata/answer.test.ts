import { expect, test } from 'vitest';
import { answerSchema, askNetdata, whyIncomplete, whyStale } from '../../src/netdata/answer.ts';
import { bindRules } from '../../src/rules/parser/rule.ts';
import { RAM_RULE, rulesOf, ruleText } from '../support/netdata.ts';
import { standInNetdata } from '../support/stand-in-netdata.ts';

const NOW = 1000;
const EXPECTED = bindRules(rulesOf(RAM_RULE, ruleText('slow', 'lookup: min -60s ; warn: $this > 1')), 'linux');
const entry = (status, age = 0) => ({ status, value: 5, last_updated: NOW - age });
const answer = (ram = entry('CLEAR'), slow = entry('CLEAR'), chart = {}) => ({
  alarms: { 'mac_pressure.ram.ram': ram, 'mac_pressure.ram.slow': slow },
  first_entry: 1,
  last_entry: NOW,
  ...chart,
});
const FILLING = entry('UNINITIALIZED', NOW);
const [FROZEN, STALLED] = ["Netdata's alerts are frozen", "Netdata's mac_pressure plugin has stalled"];

test.for([
  [answer(entry('UNDEFINED', 11), entry('CRITICAL', -10), { last_entry: NOW - 10 })],
  [answer(null, FILLING)],
  [answer(entry('CLEAR', 12)), FROZEN],
  [answer(entry('CLEAR', -11)), FROZEN],
  [answer(null, entry('CRITICAL', 12)), FROZEN],
  [answer(undefined, undefined, { last_entry: NOW - 11 }), STALLED],
  [answer(undefined, undefined, { last_entry: NOW + 11 }), STALLED],
  [{ last_entry: 'x' }, 'Netdata has no data from the mac_pressure plugin'],
])('says whether answer %# is stale', ([given, cause]) => {
  expect(whyStale(answerSchema.parse(given), EXPECTED, NOW)).toBe(cause);
});

test.for([
  [answer(undefined, FILLING, { first_entry: NOW - 69 })],
  [answer(undefined, FILLING, { first_entry: NOW - 70 }), 'Netdata has not evaluated slow'],
  [answer(entry('REMOVED'), undefined, { first_entry: NOW }), 'Netdata has not evaluated ram'],
  [answer(undefined, null), 'Netdata lacks 1 alert, such as slow'],
  [{ last_entry: NOW }, 'Netdata lacks 2 alerts, such as ram'],
])('says what answer %# leaves out', ([given, cause]) => {
  expect(whyIncomplete(answerSchema.parse(given), EXPECTED, NOW)).toBe(cause);
});

test('an answer needs the alerts, and can do without the chart', async () => {
  const [alerts, chart] = ['/api/v1/alarms_values?all', '/api/v1/chart?chart=mac_pressure.ram'];
  const answers = { [alerts]: { alarms: {} }, [chart]: { last_entry: 5 } };
  const address = await standInNetdata((path) => answers[path] ?? 404);
  expect(await askNetdata(address)).toEqual({ alarms: {}, first_entry: 0, last_entry: 5 });
  delete answers[chart];
  expect(await askNetdata(address)).toEqual({ alarms: {}, first_entry: 0, last_entry: 0 });
  delete answers[alerts];
  await expect(askNetdata(address)).rejects.toThrow('Netdata does not answer: it answered with status 404');
});
