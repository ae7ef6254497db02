import { expect, test } from 'vitest';
import { BuiltinEngine } from '../../src/rules/engine/engine.ts';
import { rulesOf, ruleText, sampleAt } from '../support/netdata.ts';

const HELD = ruleText('heat', 'calc: $used ; warn: ($this > 85) OR ($status >= $WARNING)');
const CALM = ruleText('heat_calm_since', 'calc: 5');

test.each([
  ['its feeder is calm', [CALM], 50, { secondsLeft: 0 }],
  ['another counts down', [CALM, ruleText('heat_hold_left', 'calc: 40')], 50, { secondsLeft: 40 }],
  ['its feeder is not calm', [ruleText('heat_calm_since', 'calc: 0')], 50, undefined],
  ["the feeder is another alert's", [ruleText('cold_calm_since', 'calc: 5')], 50, undefined],
  ['the feeder is on another chart', [CALM.replace('mac_pressure.ram', 'mac_pressure.cpu')], 50, undefined],
  ['it is over its own bar', [CALM], 90, undefined],
])('the recovery of a held alert when %s', (_, feeders, used, recovery) => {
  const engine = new BuiltinEngine(rulesOf([HELD, ...feeders].join('\n')), 'linux');
  engine.feed(sampleAt(1_000_000, { ram: { used: 90 } }));
  engine.feed(sampleAt(1_010_000, { ram: { used } }));
  const [alert] = engine.report().alerts;
  expect([alert.status, alert.recovery]).toEqual(['WARNING', recovery]);
});
