import { expect, test } from 'vitest';
import { alertOf } from '../../../src/engine/alert-of.ts';
import { Trust } from '../../../src/engine/netdata/trust.ts';
import { bindRules } from '../../../src/engine/rules/rule.ts';
import { rulesOf, ruleText } from '../../support/netdata.ts';

const EXPECTED = bindRules(rulesOf(...['a', 'b'].map((name) => ruleText(name, 'calc: 1 ; warn: $this > 1'))), 'linux');
const STATUS = { '-': 'CLEAR', W: 'WARNING', C: 'CRITICAL' };

/** `hear('W-', '-C')` takes Netdata's two statuses and then the forecast's. Netdata's values are 1, the forecast's 2. */
function trusting() {
  const trust = new Trust();
  let now = 1e9;
  trust.expect(EXPECTED, now);
  const alerts = () => trust.report('', now).alerts;
  const hear = (said, forecast, afterMs = 0) => {
    now += afterMs;
    const entry = (n) => ({ status: STATUS[said[n]], value: 1, last_updated: now / 1000 });
    const alarms = { 'mac_pressure.ram.a': entry(0), 'mac_pressure.ram.b': entry(1) };
    const foreseen = EXPECTED.map((bound, n) => alertOf(bound, STATUS[forecast[n]], 2));
    trust.hear({ alarms, last_entry: now / 1000 }, foreseen, now);
    return alerts()
      .map(({ status }) => (status === 'CLEAR' ? '-' : status[0]))
      .join('');
  };
  return { trust, hear, values: () => alerts().map(({ value }) => value) };
}

test('an alert whose timer Netdata has lost is raised 10 s after the forecast raised it', () => {
  const { hear } = trusting();
  expect([hear('--', '--'), hear('--', 'W-', 60_000), hear('--', 'W-', 9999)]).toEqual(['--', '--', '--']);
  expect([hear('--', 'W-', 1), hear('--', '--'), hear('--', 'W-')]).toEqual(['W-', '--', '--']);
});

test('a raised alert stays raised when Netdata forgets it only after answering from its old rules', () => {
  const { trust, hear } = trusting();
  hear('W-', 'W-');
  trust.expect(EXPECTED);
  expect([hear('W-', 'W-'), hear('--', 'W-'), hear('--', '--')]).toEqual(['W-', 'W-', '--']);
});

test('what was raised at a start, a reload or during a fault is raised at once', () => {
  const { trust, hear } = trusting();
  expect([hear('--', 'W-'), hear('--', '--')]).toEqual(['W-', '--']);
  trust.expect(EXPECTED);
  expect([hear('--', '-C'), hear('--', '--')]).toEqual(['-C', '--']);
  trust.question('Netdata has died', false);
  expect(hear('--', 'C-')).toBe('C-');
});

test("the forecast never lowers Netdata's word, and lends its values only while it stands in", () => {
  const { hear, values } = trusting();
  expect([hear('C-', 'WW'), values()]).toEqual(['CW', [1, 2]]);
  expect([hear('W-', 'C-'), values()]).toEqual(['C-', [2, 2]]);
  expect([hear('WW', 'W-'), values()]).toEqual(['WW', [1, 1]]);
});
