// People start a rule from one of Netdata's own.
import { expect, test } from 'vitest';
import { formatRules } from '../../../src/rules/parser/format.ts';
import { rulesOf, ruleText } from '../../support/netdata.ts';

const withLine = (line) => rulesOf(ruleText('a', `calc: $used ; ${line}`));

test.for([
  ...['hosts', 'families', 'charts', 'plugin', 'module', 'os'].map((key) => `${key}: *`),
  'summary: RAM in use',
  'options: no-clear-notification',
  'repeat: warning 10m critical 5m',
  'os: linux freebsd macos',
  'host labels: _os=linux macos windows',
])("'%s' changes nothing", (line) => {
  expect(formatRules(withLine(line), 'os')).toBe('alarm: a\non: mac_pressure.ram\nevery: 1s\ncalc: $used\n');
});

test('a list of systems keeps a rule to the one of ours in it', () => {
  const systems = ['os: linux freebsd', 'os: macos darwin'].map((line) => withLine(line)[0].os);
  expect(systems).toEqual(['linux', 'darwin']);
});

test.for(['hosts: studio', 'exec: *', 'os: freebsd', 'os: !linux *'])("'%s' is refused, not ignored", (line) => {
  expect(() => withLine(line)).toThrow(/^test.conf:4: .* is not supported/);
});
