import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { alertsIn, answerSchema, whyStale } from '../../src/netdata/answer.ts';
import { getJson, MAX_ANSWER_BYTES } from '../../src/netdata/api.ts';
import { needsSamples } from '../support/needs.ts';
import { standInNetdata } from '../support/stand-in-netdata.ts';

test('says what was wrong with an answer', async () => {
  const answers = { '/base/ok': { a: 1 }, '/text': 'hello', '/gone': 404, '/long': 'x'.repeat(MAX_ANSWER_BYTES + 1) };
  const address = await standInNetdata((path) => answers[path]);
  expect(await getJson({ ...address, base: '/base' }, '/ok')).toEqual({ a: 1 });
  await expect(getJson(address, '/text')).rejects.toThrow('its answer is not JSON');
  await expect(getJson(address, '/gone')).rejects.toThrow('it answered with status 404');
  await expect(getJson(address, '/long')).rejects.toThrow('its answer is too long');
  await expect(getJson(address, '/silent', 10)).rejects.toThrow('it was silent for');
  await expect(getJson({ socketPath: `${address.socketPath}2` }, '/')).rejects.toThrow('nothing listens');
});

test.for([
  ['healthy', 'CLEAR'],
  ['warning', 'WARNING'],
  ['critical', 'CRITICAL'],
])('reads the recorded %s answer', ([name, status], context) => {
  const recorded = JSON.parse(readFileSync(needsSamples(context, 'netdata', `alarms-all-${name}.json`), 'utf8'));
  const expected = [{ rule: { name: 'mp_swapin', everySeconds: 1, text: {} }, chart: { id: 'mac_pressure.swapin' } }];
  const answer = answerSchema.parse({ ...recorded, last_entry: recorded.now });
  expect(whyStale(answer, expected, recorded.now)).toBeUndefined();
  expect(alertsIn(answer, expected)[0].status).toBe(status);
});
