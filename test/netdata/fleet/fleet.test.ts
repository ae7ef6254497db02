import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { formatFleet } from '../../../src/cli/views/fleet.ts';
import { GiB } from '../../../src/core/units.ts';
import { FleetMember } from '../../../src/netdata/fleet/member.ts';
import { machineOf, readFleet } from '../../../src/netdata/fleet/read.ts';
import { machineWithRoom, rememberFleet } from '../../../src/netdata/fleet/room.ts';
import { streamConfig } from '../../../src/netdata/fleet/stream-config.ts';
import { writeRecord } from '../../../src/netdata/record.ts';
import { fleetSchema } from '../../../src/store/config/fleet.ts';
import { homeAt } from '../../../src/store/home.ts';
import { tempFolder } from '../../support/sandbox.ts';
import { slowTest } from '../../support/slow.ts';
import { freePort, standInNetdata } from '../../support/stand-in-netdata.ts';
import { until } from '../../support/until.ts';

const key = '0a1b2c3d-0000-4000-8000-00000000000f';
const fleetOf = (fields) => fleetSchema.parse({ key, ...fields });

const metrics = (light, at) => ({
  'mac_pressure.light': { last_updated: at / 1000, dimensions: { light: { value: light } } },
  'mac_pressure.memory': { dimensions: { available: { value: 2048 } } },
  'mac_pressure.cpu': { dimensions: { busy: { value: 12.4 } } },
});

test('a port alone is on loopback, and a fleet needs its key', () => {
  expect(fleetOf({ listen: 2000, parent: 'studio.local' })).toMatchObject({
    listen: { host: '127.0.0.1', port: 2000 },
    parent: { host: 'studio.local', port: 19998 },
  });
  for (const bad of [
    { listen: 0 },
    { parent: 'a:65536' },
    { parent: 'a\nb' },
    { key: 'x' },
    { name: 'a b' },
    { key: undefined, listen: 1 },
  ]) {
    expect(() => fleetOf(bad)).toThrow();
  }
});

test('Netdata streams and receives only when asked, on a Unix socket, and never has the key', () => {
  expect(streamConfig(fleetOf({}), '/t')).toBe('[stream]\nenabled = no\n');
  expect(streamConfig(fleetOf({ parent: 2 }), '/t')).toContain('enabled = yes\ndestination = unix:/t\n');
  expect(streamConfig(fleetOf({ listen: 2 }), '/t')).toMatch(/enabled = no\n\[[\da-f-]{36}\]\nenabled = yes\n/);
  expect(streamConfig(fleetOf({ listen: 2, parent: 3 }), '/t')).not.toContain(key);
});

test('lists a fresh light, and a stale or missing one as UNKNOWN', () => {
  const now = 100_000;
  const given = { here: metrics(2, 70_000), gone: metrics(0, 69_000), blind: metrics(null, now), 'x\n': null };
  const machines = Object.entries(given).map(([name, each]) => machineOf({ name }, each, name === 'here', now));
  expect(formatFleet(machines, now).split('\n')).toEqual([
    'RED      here   2.0 GiB available, CPU 12% (this machine)',
    'UNKNOWN  gone   last heard 31 s ago',
    'UNKNOWN  blind  2.0 GiB available, CPU 12%',
    'UNKNOWN  x      sends no light',
  ]);
});

test('names the other GREEN machine with the most room, from a fresh file only', () => {
  const home = homeAt(tempFolder());
  expect(machineWithRoom(home)).toBeUndefined();
  const machine = (name, gib, fields) => ({ name, light: 'GREEN', availableBytes: gib * GiB, ...fields });
  rememberFleet(
    home,
    [
      null,
      machine('a', 1),
      machine('b', 2),
      machine('c', 9, { light: 'RED' }),
      machine('d', 9, { isThisMachine: true }),
    ],
    0,
  );
  expect(machineWithRoom(home, 0, 60_000)).toBe('The machine b is GREEN, with 2.0 GiB available.');
  expect(machineWithRoom(home, 2 * GiB, 0)).toContain('machine b');
  expect([machineWithRoom(home, 3 * GiB, 0), machineWithRoom(home, 0, 60_001)]).toEqual([undefined, undefined]);
});

slowTest('a parent serves those with the key, keeps the lights at hand, and says when its port is taken', async () => {
  const address = await standInNetdata((path) => {
    if (path === '/api/v1/info') return { mirrored_hosts: ['vm', 'old'] };
    return path.startsWith('/host/vm/api/v1/allmetrics?format=json&filter=mac_pressure.light')
      ? metrics(0, Date.now())
      : 404;
  });
  const [home, port] = [homeAt(tempFolder()), await freePort()];
  await expect(readFleet(home, {})).rejects.toThrow('this machine is in no fleet');
  await expect(readFleet(home, fleetOf({ listen: port }))).rejects.toThrow('its monitor is not running');
  writeRecord(home, { address });
  const [parent, rival] = [1, 2].map(() => new FleetMember(home, () => address.socketPath));
  onTestFinished(() => [parent, rival].map((member) => member.leave()));
  parent.join(fleetOf({ listen: port, name: 'hub' }));
  expect(await until('room', () => machineWithRoom(home))).toContain('machine vm');
  expect(parent.notices()).toEqual([]);

  const asChild = (fields) => readFleet(home, fleetOf({ parent: port, ...fields }));
  expect((await asChild()).map(({ name, light }) => `${name} ${light}`)).toEqual(['old UNKNOWN', 'vm GREEN']);
  await expect(asChild({ key: key.replace('f', 'e') })).rejects.toThrow(
    `at 127.0.0.1:${port} cannot be read: it has another fleet.key`,
  );
  await fetch(`http://127.0.0.1:${port}/api/v1/info`, { headers: { 'x-mac-pressure-key': key } });
  expect(parent.notices()).toEqual([expect.stringMatching(/at 127.0.0.1 is left out.*older release.*new fleet.key/)]);
  rival.join(fleetOf({ listen: port }));
  expect(await until('a notice', () => rival.notices()[0])).toContain(`cannot listen on 127.0.0.1:${port}`);
  parent.leave();
  await expect(asChild()).rejects.toMatchObject({ exitCode: 3 });
});

test('a member tells an older parent by its answer, and sends it nothing in clear', async () => {
  let received = '';
  const older = createServer((client) =>
    client
      .on('error', () => {})
      .on('data', (chunk) => {
        received += chunk.toString('latin1');
        if (received.includes('\r\n\r\n')) client.end('HTTP/1.1 403 Forbidden\r\n\r\n');
      }),
  ).listen(0, '127.0.0.1');
  onTestFinished(() => older.close());
  await once(older, 'listening');
  await expect(readFleet(homeAt('/none'), fleetOf({ parent: older.address().port }))).rejects.toMatchObject({
    exitCode: 3,
    message: expect.stringContaining('it runs an older release. Upgrade mac-pressure there'),
  });
  expect(received).not.toMatch(new RegExp(`${key}|/api/`));
});
