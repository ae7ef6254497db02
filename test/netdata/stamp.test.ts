// A Netdata that we did not start keeps its old rules until it is restarted.
import { expect, onTestFinished, test } from 'vitest';
import { startEngine } from '../../src/monitor/engines.ts';
import { stampedRules } from '../../src/netdata/stamp.ts';
import { parseLayers } from '../../src/rules/parser/layers.ts';
import { shippedLayer } from '../../src/rules/parser/load.ts';
import { homeAt } from '../../src/store/home.ts';
import { tempFolder } from '../support/sandbox.ts';
import { standInNetdata } from '../support/stand-in-netdata.ts';
import { until } from '../support/until.ts';

const rulesWith = (text) => parseLayers([shippedLayer(), { 'bars.conf': text }]).rules;
const stampAlarm = (rules) => `mac_pressure.ram.${[...stampedRules(rules, 'os').matchAll(/alarm: (.*)/g)].at(-1)[1]}`;

test.for([
  ['that install gave', [stampAlarm(rulesWith(''))]],
  ['that were copied by hand', []],
])("the rules %s hold no light once a bar has moved, and the user's own there still do", async ([, stamps]) => {
  const raised = ['mac_pressure.ram.mac_pressure_ram', 'mac_pressure.cpu.theirs'];
  const { socketPath } = await standInNetdata(() => {
    const now = Date.now() / 1000;
    const alarmOf = (key) => [key, { status: raised.includes(key) ? 'WARNING' : 'UNDEFINED', last_updated: now }];
    return { alarms: Object.fromEntries([...raised, ...stamps].map(alarmOf)), last_entry: now };
  });
  const options = { home: homeAt(tempFolder()), choice: 'auto', os: 'linux', fleet: {}, onChange: () => {} };
  const engine = await startEngine({ ...options, rules: rulesWith(''), netdata: { socketPath } });
  onTestFinished(() => engine.stop());
  const lit = () => engine.report().alerts.flatMap(({ name, status }) => (status === 'WARNING' ? name : []));
  await until('both alerts', () => lit().length === 2);

  const moved = rulesWith('ram.yellow = 90');
  engine.setRules(moved);
  await until('a notice', () => /present rules and bars.*restart it/.test(engine.notices()[0]));
  expect(lit()).toEqual(['theirs']);

  stamps.splice(0, 1, stampAlarm(moved));
  await until('Netdata to count again', () => lit().includes('mac_pressure_ram'));
});
