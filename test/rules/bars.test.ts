import { expect, test } from 'vitest';
import { barsOf } from '../../src/rules/bars.ts';
import { parseLayers } from '../../src/rules/parser/layers.ts';
import { shippedLayer } from '../../src/rules/parser/load.ts';
import { isFeeder } from '../../src/rules/parser/rule.ts';
import { parseRules } from '../support/rules.ts';

test.each([
  ['$used', '$this > (($status >= $WARNING) ? (70) : (80))', '> 80'],
  ['$used', '$this < (($status >= $WARNING) ? (22) : (20))', '< 20'],
  ['$now / $used', '(($used * (($status >= $WARNING) ? (90) : (45))) > $now) OR (($used * 30) > $now)', '< 45'],
  ['60 * $now / (0.001 + $used)', '($used * 20 / 60) > $now', '< 20'],
  ['$used', '($status >= $WARNING) ? ($this > 70) : ($this > 80)', '> 80'],
  ['$now / $used', '($status >= $WARNING) ? (($used * 90) > $now) : (($used * 45) > $now)', '< 45'],
  ['$used', '4 <= $this', '≥ 4'],
  ['$used', '($this > 90) OR ($this > 80)', '> 80'],
  ['$used', '($this > 90) AND ($this > 80) AND ($used > 1)', '> 90'],
  ['$used', '($this > 95) OR (($status == $WARNING) AND ($this > 92))', '> 95'],
  ['$used', '($this * $this) > 9', ''],
  ['$used', '$used > 3', ''],
])('the bar of %s with %s is the one that raises it', (calc, warn, bar) => {
  const [rule] = parseRules({
    a: `alarm: mac_pressure_a\non: mac_pressure.ram\ncalc: ${calc}\nevery: 2s\nwarn: ${warn}`,
  });
  expect(
    barsOf(rule, () => undefined)
      .map(({ side, value }) => `${side} ${value}`)
      .join(),
  ).toBe(bar);
});

test('every shipped alert shows a bar, and one that was moved shows where it is now', () => {
  const { rules } = parseLayers([shippedLayer(), { a: 'ram.yellow = 90.5\ndisk_filling.yellow_1h = 5h' }]);
  const valuesOf = (rule) => barsOf(rule, () => 500).map(({ value }) => value);
  const shown = Object.fromEntries(
    rules.filter((rule) => !isFeeder(rule)).map((rule) => [rule.name, valuesOf(rule)[0]]),
  );
  expect(Object.keys(shown).filter((name) => shown[name] === undefined)).toEqual([]);
  expect(shown).toMatchObject({ mac_pressure_ram: 90.5, mac_pressure_disk_filling: 18_000 });
});
