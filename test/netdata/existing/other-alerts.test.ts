import { expect, test } from 'vitest';
import { alertsIn } from '../../../src/netdata/answer.ts';
import { askWithOthers } from '../../../src/netdata/existing/other-alerts.ts';
import { bindRules } from '../../../src/rules/parser/rule.ts';
import { RAM_RULE, rulesOf } from '../../support/netdata.ts';
import { standInNetdata } from '../../support/stand-in-netdata.ts';

const EXPECTED = bindRules(rulesOf(RAM_RULE), 'linux');
const USUAL = {
  'mac_pressure.ram.ram': { status: 'WARNING', value: 90 },
  'mac_pressure.ram.calm': { status: 'CLEAR' },
  'mac_pressure.ram.broken': null,
  'system.cpu.stock': { status: 'CRITICAL' },
};

async function othersOf(alarms, active) {
  const asked = [];
  const address = await standInNetdata((path) => {
    asked.push(path);
    return path === '/api/v1/alarms?active' ? active : { alarms };
  });
  return { others: alertsIn(await askWithOthers(address, EXPECTED), EXPECTED).slice(1), asked };
}

test('only raised alerts on our charts count, and nothing more is asked without one', async () => {
  const { others, asked } = await othersOf(USUAL, 500);
  expect([others, asked.length]).toEqual([[], 2]);
});

test("a rule that only the user's Netdata has is read with its own words", async () => {
  const key = 'mac_pressure.cpu.mac_pressure_mine';
  const details = { status: 'WARNING', units: '%', info: 'Busy', component: 'CPU' };
  const { others } = await othersOf(
    { ...USUAL, [key]: { status: 'CRITICAL', value: 7 } },
    { alarms: { [key]: details } },
  );
  const words = { units: '%', info: 'Busy', component: 'cpu' };
  expect(others).toEqual([
    { name: 'mac_pressure_mine', chart: 'mac_pressure.cpu', status: 'CRITICAL', value: 7, ...words, isFeeder: false },
  ]);
});

test.for([500, {}])('it is raised even when its words cannot be had (%o)', async (active) => {
  const { others } = await othersOf({ 'mac_pressure.cpu.a\n$b': { status: 'WARNING', value: 'x' } }, active);
  expect(others).toMatchObject([{ name: 'a__b', status: 'WARNING', value: null, units: '', info: '', component: '' }]);
});
