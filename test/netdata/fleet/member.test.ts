import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { FleetMember } from '../../../src/netdata/fleet/member.ts';
import { readFleet } from '../../../src/netdata/fleet/read.ts';
import { machineWithRoom } from '../../../src/netdata/fleet/saved-lights.ts';
import { writeNetdataRecord } from '../../../src/netdata/record.ts';
import { homeAt } from '../../../src/store/home.ts';
import { tempFolder } from '../../support/sandbox.ts';
import { freePort, standInNetdata } from '../../support/stand-in-netdata.ts';
import { until } from '../../support/until.ts';
import { fleetOf, metrics } from './fleets.ts';

const [FIRST_LOOK_MS, REFRESH_MS] = [5000, 15_000];

beforeEach(() => vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] }));
afterEach(() => vi.useRealTimers());

/** Waits until each of this many members has finished its step and set its timer, and then lets the time pass. */
async function pass(ms, members = 1) {
  await until('the members to wait', () => vi.getTimerCount() === members);
  vi.advanceTimersByTime(ms);
}

/** A member whose own Netdata lists the GREEN machine `vm`. */
async function memberOf(fields) {
  const address = await standInNetdata((path) => (path === '/api/v1/info' ? { mirrored_hosts: ['vm'] } : metrics(0)));
  const home = homeAt(tempFolder());
  writeNetdataRecord(home, { address });
  const member = new FleetMember(home, () => address.socketPath);
  onTestFinished(() => member.leave());
  member.join(fleetOf({ name: 'here', ...fields }));
  return { member, home };
}

const readAsChild = (port) => readFleet(homeAt(tempFolder()), fleetOf({ parent: port }));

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

test('outside a fleet, does nothing', async () => {
  const { member } = await memberOf({});
  expect([member.notices(), vi.getTimerCount()]).toEqual([[], 0]);
});

test('a child saves the lights after 5 s and then every 15, and says what fails for as long as it does', async () => {
  const port = await freePort();
  const { member: parent, home: parentHome } = await memberOf({ listen: port });
  const { member: child, home } = await memberOf({ parent: port });
  await pass(FIRST_LOOK_MS, 2);
  expect(await until('room', () => machineWithRoom(parentHome) && machineWithRoom(home))).toContain('machine vm');

  parent.leave();
  await pass(REFRESH_MS);
  expect(await until('a notice', () => child.notices()[0])).toContain(`at 127.0.0.1:${port} cannot be read`);

  rmSync(home.fleet);
  parent.join(fleetOf({ listen: port }));
  await pass(REFRESH_MS, 2);
  await until('room, and no notice', () => machineWithRoom(home) && child.notices().length === 0);
});

test('a parent tries a taken port again, and gives it up with its role', async () => {
  const port = await freePort();
  const rival = createServer().listen(port, '127.0.0.1');
  onTestFinished(() => rival.close());
  await once(rival, 'listening');
  const { member, home } = await memberOf({ listen: port });
  expect(await until('a notice', () => member.notices()[0])).toContain(
    `fleet.listen: cannot listen on 127.0.0.1:${port}`,
  );
  await once(rival.close(), 'close');
  for (const ms of [FIRST_LOOK_MS, REFRESH_MS]) {
    rmSync(home.fleet, { force: true });
    await pass(ms);
    await until('room', () => machineWithRoom(home));
    expect(member.notices()).toEqual([]);
  }
  expect(await readAsChild(port)).toMatchObject([{ name: 'vm', light: 'GREEN' }]);
  member.join({});
  await expect(readAsChild(port)).rejects.toThrow('nothing listens');
});

test('a port that opens after the member has left is closed again', async () => {
  const port = await freePort();
  const { member } = await memberOf({ listen: port });
  member.leave();
  // Once a later member has its port, the first has had its own.
  await memberOf({ listen: await freePort() });
  await pass(0);
  await expect(readAsChild(port)).rejects.toThrow('nothing listens');
});
