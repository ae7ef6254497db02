import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { getJson } from '../../src/netdata/api.ts';
import { machineWithRoom } from '../../src/netdata/fleet/saved-lights.ts';
import { splice } from '../../src/netdata/fleet/tunnel.ts';
import { readNetdataRecord } from '../../src/netdata/record.ts';
import { loadConfig } from '../../src/store/config/load.ts';
import { RAM_RULE, rulesOf, ruleText, runNetdata } from '../support/netdata.ts';
import { sandbox } from '../support/sandbox.ts';
import { freePort } from '../support/stand-in-netdata.ts';
import { until } from '../support/until.ts';

/** Stands where the network would, and keeps every byte that passes in either direction. */
async function recordedWayTo(port) {
  const chunks = [];
  const server = createServer((member) => {
    const parent = connect(port, '127.0.0.1');
    splice(member, parent);
    for (const end of [member, parent]) end.on('data', (chunk) => chunks.push(chunk));
  }).listen(0, '127.0.0.1');
  onTestFinished(() => server.close());
  await once(server, 'listening');
  return { port: server.address().port, bytes: () => Buffer.concat(chunks) };
}

test('a parent and two children list each other, each with its own light and rules', async (context) => {
  const [key, port] = [randomUUID(), await freePort()];
  const network = await recordedWayTo(port);
  const rules = rulesOf(
    RAM_RULE,
    ruleText('for_macs', 'os: macos ; calc: $used ; warn: $this > 99'),
    ruleText('for_linux', 'os: linux ; calc: $used ; warn: $this > 99'),
  );
  async function machine(name, role, os, light, available) {
    const box = sandbox();
    box.writeConfig(`fleet: { key: ${key}, name: ${name}, ${role}: ${role === 'listen' ? port : network.port} }`);
    const { fleet } = await loadConfig(box.home);
    const charts = { light: { light }, ram: { used: 50 }, memory: { available }, cpu: { busy: 12 } };
    const running = await runNetdata(context, { home: box.home, os, rules, fleet, charts });
    await running.reaches('ram', 'CLEAR');
    return { ...box, ...running };
  }
  const hub = await machine('hub', 'listen', 'linux', 1, 20_480);
  const [mac, vm] = await Promise.all([
    machine('mac', 'parent', 'darwin', 2, 512),
    machine('vm', 'parent', 'linux', 0, 8192),
  ]);

  let listed = { stdout: '', stderr: '' };
  const lists = (box, wanted) =>
    until(
      () => `${wanted} in ${listed.stdout}${listed.stderr}`,
      async () => {
        listed = await box.run(['--fleet']);
        return wanted.test(listed.stdout);
      },
      90_000,
    );
  await lists(mac, /YELLOW.*\nRED.*\nGREEN/);
  expect(listed.stdout.split('\n')).toEqual([
    'YELLOW   hub  20.0 GiB available, CPU 12%',
    'RED      mac  512 MiB available, CPU 12% (this machine)',
    'GREEN    vm   8.0 GiB available, CPU 12%',
  ]);
  const { machines } = JSON.parse((await hub.run(['--fleet', '--json'])).stdout);
  expect(machines.map(({ name, light }) => `${name} ${light}`)).toEqual(['hub YELLOW', 'mac RED', 'vm GREEN']);
  expect(await until('room', () => machineWithRoom(mac.home))).toBe('The machine vm is GREEN, with 8.0 GiB available.');

  for (const [host, own] of Object.entries({ mac: 'for_macs', vm: 'for_linux' })) {
    const names = await until(`${host}'s alerts`, async () => {
      const { alarms } = await getJson(readNetdataRecord(hub.home).address, `/host/${host}/api/v1/alarms?all`);
      const found = Object.values(alarms).flatMap(({ name }) => (name.includes('_rules_stamp_') ? [] : name));
      return found.length > 1 && found;
    });
    expect(names.sort()).toEqual([own, 'ram']);
  }
  expect((await fetch(`http://127.0.0.1:${port}/api/v1/info`)).status).toBe(403);

  const captured = network.bytes();
  expect(captured.length).toBeGreaterThan(20_000);
  expect(captured.toString('latin1')).not.toMatch(new RegExp(`${key}|mac_pressure|STREAM|HTTP/1|hostname`, 'i'));
  expect(captured.includes(Buffer.from(key.replaceAll('-', ''), 'hex'))).toBe(false);
  for (const { home } of [hub, mac]) {
    const found = await execa('grep', ['-rli', '-D', 'skip', key, home.netdataInstance], { reject: false });
    expect(found).toMatchObject({ exitCode: 1, stdout: '' });
  }

  const namesake = await machine('mac', 'parent', 'linux', 0, 1024);
  await lists(namesake, /GREEN +mac .*this machine/);
  expect(listed.stdout).toMatch(/^RED +mac +512 MiB available, CPU 12%$/m);

  await vm.stop();
  await lists(hub, /UNKNOWN +vm/);
  await hub.stop();
  expect(await mac.run(['--fleet'])).toMatchObject({ exitCode: 3, stderr: expect.stringContaining('cannot be read') });
  expect(mac.engine.report().engine).toBe('netdata');
}, 300_000);
