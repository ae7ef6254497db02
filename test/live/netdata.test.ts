import { readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { getJson } from '../../src/netdata/api.ts';
import { socketIn, writeInstanceFiles } from '../../src/netdata/instance/files.ts';
import { findNetdata } from '../../src/netdata/instance/find.ts';
import { readNetdataRecord } from '../../src/netdata/record.ts';
import { parseInstanceId } from '../../src/process/facts.ts';
import { lifeOf, readProcess } from '../../src/process/identity.ts';
import { parseLayers } from '../../src/rules/parser/layers.ts';
import { loadOverShipped, shippedLayer } from '../../src/rules/parser/load.ts';
import { dropInFiles } from '../../src/setup/drop-in.ts';
import { planLauncher } from '../../src/setup/launcher.ts';
import { tryReadText, writeAtomically } from '../../src/store/files.ts';
import { homeAt } from '../../src/store/home.ts';
import { descendantsOf, litBy, ruleFor, startMonitor, verdictWhen } from '../support/monitor.ts';
import { needsProgram } from '../support/needs.ts';
import { RAM_RULE, rulesOf, ruleText, runNetdata } from '../support/netdata.ts';
import { sandbox, startProcess, tempFolder } from '../support/sandbox.ts';
import { until } from '../support/until.ts';

/** Our Netdata and all below it. `relay` is the plugin's child. */
function familyOf(home) {
  const netdata = readProcess(parseInstanceId(readNetdataRecord(home).instanceId).pid);
  const below = descendantsOf(netdata.pid).flatMap(({ pid }) => readProcess(pid) ?? []);
  const relay = below.find(({ name }) => name === 'cat');
  return { netdata, relay, plugin: below.find(({ pid }) => pid === relay?.ppid), all: [netdata, ...below] };
}

const areGone = (processes) =>
  until('them to end', () => processes.every(({ instanceId }) => lifeOf(instanceId) === 'gone'));

test('judges and reloads in a long home with spaces, and leaves nothing behind', async (context) => {
  const home = homeAt(join(tempFolder(), 'Application Support', "it's ".repeat(30)));
  const { engine, charts, reaches, stop } = await runNetdata(context, { home });
  expect([engine.report().engine, engine.notices()]).toEqual(['builtin', []]);
  await reaches('ram', 'CLEAR');
  charts.ram.used = 90;
  await reaches('ram', 'WARNING');

  const { all, netdata } = familyOf(home);
  engine.setRules(rulesOf(RAM_RULE, ruleText('more', 'calc: $used ; crit: $this > 1 ; info: a "b" \\ c')));
  await reaches('more', 'CRITICAL');
  expect(lifeOf(netdata.instanceId)).toBe('alive');
  const { address, shortLink } = readNetdataRecord(home);
  const { charts: served } = await getJson(address, '/api/v1/charts');
  expect(Object.keys(served).filter((id) => !id.startsWith('mac_pressure.'))).toEqual([]);
  // The two rules, and their stamp.
  expect(Object.values((await getJson(address, '/api/v1/alarms?all')).alarms)).toHaveLength(3);

  await stop();
  expect(all.map(({ instanceId }) => lifeOf(instanceId))).not.toContain('alive');
  expect(() => readFileSync(dirname(shortLink))).toThrow(/ENOENT/);
});

test('a moved bar and a replaced rule take effect in Netdata itself, up and down', async (context) => {
  const rulesWith = (text) => parseLayers([shippedLayer(), { 'mine.conf': text }]).rules;
  const replaced = (bar) => ruleText('mac_pressure_ram', `calc: $used ; warn: $this > ${bar}`);
  const charts = { ram: { used: 87 }, memory: { total: 16_384, available: 2130, model: 0 } };
  const { home, engine, reaches, waitFor } = await runNetdata(context, { rules: rulesWith(''), charts });
  const itsOwn = async () => {
    const { alarms } = await getJson(readNetdataRecord(home).address, '/api/v1/alarms?all');
    return alarms['mac_pressure.ram.mac_pressure_ram']?.status;
  };
  await reaches('mac_pressure_ram', 'WARNING');
  for (const [text, status] of [
    ['ram.yellow = 88', 'CLEAR'],
    ['ram.yellow = 70\nram.red = 80', 'CRITICAL'],
    [replaced(90), 'CLEAR'],
    [replaced(60), 'WARNING'],
  ]) {
    engine.setRules(rulesWith(text));
    await reaches('mac_pressure_ram', status);
    await waitFor(`Netdata's own ${status}`, async () => (await itsOwn()) === status);
  }
});

test('comes back after SIGKILL of Netdata, of the plugin and of its child, and after losing its home', async (context) => {
  const { home, charts, reaches } = await runNetdata(context);
  await reaches('ram', 'CLEAR');
  for (const victim of ['netdata', 'relay', 'plugin', 'home']) {
    const before = familyOf(home);
    if (victim === 'home') rmSync(home.root, { recursive: true, maxRetries: 5 });
    else process.kill(before[victim].pid, 'SIGKILL');
    await areGone([before.plugin, before.relay]);
    charts.ram.used = charts.ram.used === 50 ? 90 : 50;
    await reaches('ram', charts.ram.used === 90 ? 'WARNING' : 'CLEAR');
    expect(familyOf(home).plugin.instanceId).not.toBe(before.plugin.instanceId);
  }
}, 240_000);

test.for([
  ['netdata', /does not answer/],
  ['relay', /stalled|frozen/],
])('keeps the light and gives a notice when the %s is stopped, and recovers', async ([victim, cause], context) => {
  const { home, engine, charts, reaches, waitFor } = await runNetdata(context);
  await reaches('ram', 'CLEAR');
  const before = familyOf(home);
  process.kill(before[victim].pid, 'SIGSTOP');
  charts.ram.used = 90;
  expect(await waitFor('a notice', () => engine.notices()[0])).toMatch(cause);
  expect(engine.report()).toMatchObject({ engine: 'builtin', alerts: [{ status: 'WARNING' }] });
  await reaches('ram', 'WARNING');
  await areGone(before.all);
});

test('the plugin ends Netdata when the monitor is killed, and the next start does when it cannot', async (context) => {
  needsProgram(context, 'netdata');
  const box = sandbox();
  const first = await startMonitor(box, 'YELLOW', 'netdata');
  const firstFamily = familyOf(box.home);
  first.kill('SIGKILL');
  await areGone(firstFamily.all);

  const second = await startMonitor(box, 'RED', 'netdata');
  const { all, plugin } = familyOf(box.home);
  process.kill(plugin.pid, 'SIGSTOP');
  second.kill('SIGKILL');
  await second.exited;
  await startMonitor(box, 'GREEN', 'builtin');
  expect(all.map(({ instanceId }) => lifeOf(instanceId))).not.toContain('alive');
});

test('the plugin and the shipped rules work in a Netdata that we did not start', async (context) => {
  needsProgram(context, 'netdata');
  const box = sandbox();
  writeAtomically(join(box.home.rules, 'test.conf'), ruleFor('RED'));
  const rules = loadOverShipped(box.home.rules);
  const folder = tempFolder();
  const installed = findNetdata();
  writeInstanceFiles({ folder, installed, os: 'linux', rules: [], fleet: {} }, folder);
  const config = join(folder, 'etc/netdata.conf');
  writeAtomically(config, tryReadText(config).replace('/plugins.d"', '/etc/custom-plugins.d"'));
  const folders = { pluginFolder: join(folder, 'etc/custom-plugins.d'), rulesFolder: join(folder, 'etc/health.d') };
  for (const change of planLauncher(box.home)) change.apply();
  for (const { path, content, mode } of dropInFiles(box.home, folders, rules)) writeAtomically(path, content, mode);
  const env = { PATH: '/usr/bin:/bin', DISABLE_TELEMETRY: '1', NETDATA_RUN_DIR: join(folder, 'run') };
  const netdata = startProcess(installed.binary, ['-D', '-c', config], { env });
  box.start(['start', '--netdata', socketIn(folder)]);
  const { reasons } = await verdictWhen(box.home, litBy('RED', 'netdata'));
  expect(reasons.map(({ alert }) => alert)).toContain('mac_pressure_test');

  const collector = descendantsOf(netdata.pid).flatMap(({ pid }) => readProcess(pid) ?? []);
  netdata.kill('SIGKILL');
  expect((await verdictWhen(box.home, litBy('RED', 'builtin'))).notices[0]).toContain('Netdata does not answer');
  await areGone(collector);
});
