import { expect, test } from 'vitest';
import { alertOf } from '../../../src/engine/alert-of.ts';
import { doubtAnswer } from '../../../src/engine/netdata/answer.ts';
import { RestartPolicy } from '../../../src/engine/netdata/restart-policy.ts';
import { Trust } from '../../../src/engine/netdata/trust.ts';
import { bindRules } from '../../../src/engine/rules/rule.ts';
import { RAM_RULE, rulesOf, ruleText } from '../../support/netdata.ts';

const NOW = 1000;
const EXPECTED = bindRules(rulesOf(RAM_RULE, ruleText('slow', 'lookup: min -60s ; warn: $this > 1')), 'linux');
const entry = (status, age = 0) => ({ status, value: 5, last_updated: NOW - age });
const answer = (ram = entry('CLEAR'), slow = entry('CLEAR'), chart = {}) => ({
  alarms: { 'mac_pressure.ram.ram': ram, 'mac_pressure.ram.slow': slow },
  first_entry: 1,
  last_entry: NOW,
  ...chart,
});
const forecast = (...statuses) => EXPECTED.map((bound, index) => alertOf(bound, statuses[index] ?? 'CLEAR', 9));
const FILLING = entry('UNINITIALIZED');
const [FROZEN, STALLED] = ["Netdata's alerts are frozen", "Netdata's mac_pressure plugin has stalled"];

test.for([
  [answer(entry('UNDEFINED', 11), entry('CRITICAL', -10), { last_entry: NOW - 10 })],
  [answer(undefined, FILLING, { first_entry: NOW - 69 })],
  [answer(undefined, FILLING, { first_entry: NOW - 70 }), 'Netdata has not evaluated slow', true],
  [answer(entry('REMOVED'), undefined, { first_entry: NOW }), 'Netdata has not evaluated ram', true],
  [answer(entry('CLEAR', 12)), FROZEN, false],
  [answer(entry('CLEAR', -11)), FROZEN, false],
  [answer(undefined, undefined, { last_entry: NOW - 11 }), STALLED, false],
  [answer(undefined, undefined, { last_entry: NOW + 11 }), STALLED, false],
  [answer(undefined, null), 'Netdata lacks 1 alert, such as slow', true],
  [{ last_entry: NOW }, 'Netdata lacks 2 alerts, such as ram', true],
  [{ last_entry: 'x' }, 'Netdata has no data from the mac_pressure plugin', true],
])('doubts answer %# as it should', ([given, cause, mayPass]) => {
  expect(doubtAnswer(given, EXPECTED, NOW)).toEqual(cause && { cause, mayPass });
});

function trusting() {
  const trust = new Trust();
  trust.expect(EXPECTED);
  const says = (afterMs = 0) => {
    const { fault, alerts } = trust.report('mend', NOW * 1000 + afterMs);
    return fault?.cause ?? alerts.map(({ status }) => status).join();
  };
  return { trust, says, hear: (given, expected, afterMs = 0) => trust.hear(given, expected, NOW * 1000 + afterMs) };
}

test('an answer is trusted for 12 s, on either side of the clock', () => {
  const { trust, hear, says } = trusting();
  expect(trust.report('mend', 0)).toEqual({
    engine: 'netdata',
    alerts: [],
    fault: { cause: 'Netdata is starting', mend: 'mend' },
  });
  hear(answer(entry('WARNING')), []);
  expect(trust.isSure).toBe(true);
  expect([12_000, 12_001, -12_001].map(says)).toEqual([
    'WARNING,CLEAR',
    ...Array(2).fill("Netdata's last answer is old"),
  ]);
  hear(answer(null), []);
  trust.miss('silent', []);
  expect([trust.isSure, says(), says(12_001)]).toEqual([false, 'WARNING,CLEAR', 'silent']);
  hear(answer(entry('CLEAR', 99)), []);
  expect(says()).toBe(FROZEN);
});

test('a silence that may hide a change is a fault at once', () => {
  const { trust, hear, says } = trusting();
  hear(answer(), forecast());
  trust.miss('silent', forecast());
  expect(says()).toBe('CLEAR,CLEAR');
  trust.miss('silent', forecast('CRITICAL'));
  expect(says()).toBe('silent');
});

test('an incomplete answer reads as a start for 10 s, and a frozen one never does', () => {
  const { trust, hear, says } = trusting();
  const after = (given, sinceStartMs) => {
    trust.expect(EXPECTED, NOW * 1000 - sinceStartMs);
    hear(given, []);
    return says();
  };
  expect(after(answer(null), 9999)).toBe('Netdata is starting');
  expect(after(answer(null), 10_000)).toBe('Netdata lacks 1 alert, such as ram');
  expect(after(answer(entry('CLEAR', 99)), 0)).toBe(FROZEN);
});

const WELL = { hasEnded: false, hasPlugin: true, isSure: true, hasFault: false };

function secondsToRestart(policy, trouble, stepMs = 1000) {
  let looks = 0;
  while (!policy.wantsRestart({ ...WELL, isSure: false, ...trouble }, 5e6 + looks * stepMs) && looks < 99) looks++;
  policy.restarted();
  return looks;
}

test.for([
  [{ hasEnded: true }, 0],
  [{ hasPlugin: false }, 4],
  [{ hasFault: true }, 10],
  [{}, 99],
])('a Netdata that worked and now has %o is replaced after %d s', ([trouble, seconds]) => {
  const policy = new RestartPolicy();
  for (const [at, health] of [WELL, { ...WELL, hasFault: true }, { ...WELL, hasFault: true }, WELL].entries()) {
    expect(policy.wantsRestart(health, at * 1000)).toBe(false);
  }
  expect([secondsToRestart(policy, trouble), policy.failedStarts, policy.hasEverWorked]).toEqual([seconds, 0, true]);
});

test('failed starts are tried ever more slowly, and time asleep does not count', () => {
  const policy = new RestartPolicy();
  expect(Array.from({ length: 7 }, () => secondsToRestart(policy, { hasEnded: true }))).toEqual([
    0, 1, 4, 9, 16, 25, 30,
  ]);
  expect([secondsToRestart(policy, { hasFault: true }), secondsToRestart(policy, { hasFault: true }, 1e6)]).toEqual([
    45, 8,
  ]);
  policy.wantsRestart({ ...WELL, isSure: false }, 0);
  expect([policy.hasEverWorked, policy.failedStarts]).toEqual([false, 9]);
});
