import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { formatFleet } from '../../../src/cli/views/fleet.ts';
import { openGate } from '../../../src/netdata/fleet/gate.ts';
import { machineOf, readFleet } from '../../../src/netdata/fleet/read.ts';
import { writeNetdataRecord } from '../../../src/netdata/record.ts';
import { homeAt } from '../../../src/store/home.ts';
import { tempFolder } from '../../support/sandbox.ts';
import { freePort, standInNetdata } from '../../support/stand-in-netdata.ts';
import { fleetOf, key, metrics } from './fleets.ts';

const QUERY = 'allmetrics?format=json&filter=mac_pressure.light%20mac_pressure.memory%20mac_pressure.cpu';

/** A parent that lists `info`, and answers for each machine id in `byId`. Returns a child's way to read it. */
async function childOf(info, byId = {}) {
  const { socketPath } = await standInNetdata((path) => {
    if (path === '/api/v1/info') return info;
    return Object.entries(byId).find(([id]) => path === `/host/${id}/api/v1/${QUERY}`)?.[1] ?? 404;
  });
  const port = await freePort();
  onTestFinished(await openGate({ host: '127.0.0.1', port }, { key, socketPath: () => socketPath }));
  return (fields) => readFleet(homeAt(tempFolder()), fleetOf({ parent: port, ...fields }));
}

test('a child lists each machine by name, also one that cannot be read', async () => {
  const partial = { ...metrics(0), 'mac_pressure.memory': {}, 'mac_pressure.cpu': { dimensions: { busy: null } } };
  const read = await childOf({ mirrored_hosts: ['vm', 'old', 'a/b'] }, { vm: partial, 'a%2Fb': metrics(1) });
  expect(await read({ name: 'vm' })).toMatchObject([
    { light: 'YELLOW', isThisMachine: false, cpuPercent: 12.4 },
    { name: 'old', light: 'UNKNOWN', isThisMachine: false },
    { name: 'vm', light: 'GREEN', isThisMachine: true, availableBytes: undefined, cpuPercent: undefined },
  ]);
});

test('a machine whose stream has closed is UNKNOWN at once, however fresh its last light', async () => {
  const status = [{ guid: 'id1', reachable: false }, { guid: 'id2', reachable: true }, null];
  const info = { mirrored_hosts: ['a', 'b', 'c'], mirrored_hosts_status: status };
  const read = await childOf(info, { id1: metrics(0), id2: metrics(0), c: metrics(2) });
  expect((await read()).map(({ light }) => light)).toEqual(['UNKNOWN', 'GREEN', 'RED']);
});

test('a parent that is no Netdata, or has another key, gives the exit code of UNKNOWN', async () => {
  const read = await childOf(null);
  await expect(read()).rejects.toMatchObject({
    exitCode: 3,
    message: expect.stringMatching(
      /at 127.0.0.1:\d+ cannot be read: it is not a Netdata. Check its monitor and fleet.key$/,
    ),
  });
  await expect(read({ key: key.replace('f', 'e') })).rejects.toThrow('cannot be read: it has another fleet.key');
});

test('a parent asks its own Netdata, about 100 machines at most', async () => {
  const [home, fleet] = [homeAt(tempFolder()), fleetOf({ listen: 2000 })];
  await expect(readFleet(home, {})).rejects.toThrow('this machine is in no fleet');
  await expect(readFleet(home, fleet)).rejects.toThrow('its monitor is not running');
  let info = { mirrored_hosts: Array.from({ length: 101 }, (_, n) => n) };
  writeNetdataRecord(home, { address: await standInNetdata((path) => (path === '/api/v1/info' ? info : 404)) });
  expect(await readFleet(home, fleet)).toHaveLength(100);
  info = {};
  await expect(readFleet(home, fleet)).rejects.toThrow('parent on this machine cannot be read');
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

test('a member sends nothing in clear to a parent that does not encrypt', async () => {
  let received = '';
  const older = createServer((client) =>
    client
      .on('error', () => {})
      .on('data', (chunk) => {
        received += chunk.toString('latin1');
        client.end('HTTP/1.1 403 Forbidden\r\n\r\n');
      }),
  ).listen(0, '127.0.0.1');
  onTestFinished(() => older.close());
  await once(older, 'listening');
  await expect(readFleet(homeAt('/none'), fleetOf({ parent: older.address().port }))).rejects.toMatchObject({
    exitCode: 3,
    message: expect.stringContaining('it has not proved that it has the key'),
  });
  expect(received).not.toMatch(new RegExp(`${key}|/api/`));
});
