import { expect, test } from 'vitest';
import { barsOfAlert, cautionsOn } from '../../../src/rules/bar-effect.ts';
import { formatRules } from '../../../src/rules/parser/format.ts';
import { parseLayers } from '../../../src/rules/parser/layers.ts';
import { parseBarValue } from '../../../src/rules/parser/named-bar.ts';
import { ruleText } from '../../support/netdata.ts';

const SHIPPED = [
  '#bar heat.yellow = 80 | % used | 1..100 | Warm\n#bar heat.red = 90 | % used | 1..100 | Hot\n',
  '#bar heat.hold = 60 | seconds | 0..900 | How long it stays\n',
  ruleText('heat', 'calc: $used ; warn: ($this > $heat.yellow) OR ($heat_calm_since == 0) ; crit: $this > $heat.red'),
  ruleText('heat_calm_since', 'calc: ($heat_low >= ($heat.yellow - 5)) ? (0) : ($now + $heat.hold)'),
  ruleText('heat_low', 'lookup: min -5s of used'),
  ruleText('other', 'calc: $used ; warn: $this > (0.1 * 3 * $heat.red)'),
].join('');

const laid = (own) => parseLayers([{ 'shipped/heat.conf': SHIPPED }, own]);
const namesIn = ({ rules }) => rules.map(({ name }) => name);
const faultsOf = (name, set) => cautionsOn(set.bars.get(name), set).map(({ fault }) => fault);

test('a moved bar takes along what is derived from it, and leaves plain numbers', () => {
  const text = formatRules(laid({ 'a.conf': 'heat.yellow = 70\nheat.red = 91' }).rules, 'os');
  for (const part of ['($this > 70)', '$heat_low >= 65', 'warn: $this > 27.3\n']) expect(text).toContain(part);
  expect(text).not.toContain('$heat.');
  expect(formatRules(laid({ 'a.conf': 'heat.yellow = 3' }).rules, 'os')).toContain('$heat_low >= (-(2))');
});

test.for([
  'heat.yellow=70',
  '\uFEFF  HEAT.Yellow : 70 % # mine, 90 was late\r\n',
  '# heat.yellow = 1\r$heat.yellow\t=\t"70,0"',
  '#bar none of this is a bar\nheat.yellow\u00a0=\u00a070\n',
])('reads %j as 70', (text) => {
  expect(laid({ 'a.conf': text }).bars.get('heat.yellow')).toMatchObject({ value: 70, default: 80 });
});

test.for([
  [{ a: '\nheat.yelow = 70' }, "a:2: there is no bar 'heat.yelow'; did you mean heat.yellow?"],
  [{ a: 'heat.yellow =' }, "a:1: '' is not a number"],
  [{ a: 'heat.yellow = 0.9' }, "a:1: '0.9' is out of range; heat.yellow goes from 1 to 100 (% used)"],
  [{ a: 'heat.red = 91', b: 'heat.red = 92' }, 'b:1: heat.red is already moved at a:1'],
  [{ a: '#bar my.bar = 5 | % | Mine' }, 'a:1: cannot read the bar; write #bar'],
  [{ a: '#bar my.bar = 5 | % | 1..9 | Mine\n'.repeat(2) }, 'a:2: my.bar is already declared at a:1'],
  [{ a: '#bar mac_pressure.ram.used = 5 | % | 1..9 | Mine' }, "would be a chart's"],
  [{ a: ruleText('mine', 'calc: $heat.rad') }, 'a:3: there is no variable $heat.rad; did you mean $heat.red?'],
  [{ a: ruleText('heat', 'calc: 1'), b: ruleText('heat', 'calc: 2') }, 'b:1: heat is already defined at a:1'],
])('refuses %j', ([own, message]) => {
  expect(() => laid(own)).toThrow(message);
});

test.for([
  ['90,5', '% used', 90.5],
  [' ９０％ ', '% used', 90],
  ['0,125', '%', 0.125],
  ['2 GiB', 'MiB', 2048],
  ['512mb', 'GiB free', 0.5],
  ['1,5 GB/s', 'MiB/s', 1536],
  ['1h30m', 'seconds left', 5400],
  ['90 s', 'minutes', 1.5],
  ['12 sessions', 'sessions', 12],
  ['1,024', 'MiB', /write 1024 or 1\.024/],
  ['300.000', 'inodes free', /write 300000 or 300$/],
  ['1.024', 'MiB', 1.024],
  ['90%', 'MiB', /not a number in its units/],
  ['5 MiB/s', 'MiB', /not a number/],
  ['10m', '% used', /not a number/],
  ['9 0', '%', /not a number/],
  ['0x10', '%', /not a number/],
  ['1,2,3', '%', /not a number/],
  ['-5', '%', /out of range/],
])('the value %j of a bar in %s is %s', ([typed, units, wanted]) => {
  const read = () => parseBarValue(typed, { name: 'a.b', units, least: 0, most: 10_000 });
  if (wanted instanceof RegExp) expect(read).toThrow(wanted);
  else expect(read()).toBe(wanted);
});

test('a rule replaces the shipped one of its name in its place, and its feeders unless they are still read', () => {
  const alone = laid({ 'mine.conf': ruleText('heat', 'calc: $used ; warn: $this > 70') });
  expect(namesIn(alone)).toEqual(['heat', 'other']);
  expect(faultsOf('heat.yellow', alone)).toEqual([expect.stringMatching(/has no effect: mine\.conf replaces/)]);
  expect(faultsOf('heat.red', alone)).toEqual([expect.stringMatching(/only part of its effect.*, heat$/)]);

  const fed = laid({ 'mine.conf': ruleText('heat', 'calc: $heat_calm_since ; warn: $this > $heat.yellow') });
  expect(namesIn(fed)).toEqual(['heat', 'heat_calm_since', 'heat_low', 'other']);
  expect(faultsOf('heat.yellow', fed)).toEqual([]);
  expect(barsOfAlert('heat', fed).map(({ name }) => name)).toEqual(['heat.yellow', 'heat.hold']);
});

test("a replaced file's bars can still be read and moved", () => {
  const set = laid({ 'own/heat.conf': ruleText('mine', 'calc: $heat.red'), 'own/bars.conf': 'heat.red = 75' });
  expect(set.rules).toMatchObject([{ name: 'mine', calc: { value: 75 } }]);
  expect(faultsOf('heat.red', set).at(-1)).toContain('heat.yellow (80) is beyond heat.red (75)');
});
