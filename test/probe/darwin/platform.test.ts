import { expect, test } from 'vitest';
import { READING_LIFE_MS } from '../../../src/core/cadence.ts';
import { GiB, MiB } from '../../../src/core/units.ts';
import { readMacRoom } from '../../../src/probe/machine-room.ts';
import { DarwinProcessTable } from '../../../src/process/darwin/table.ts';
import { findOwnClient } from '../../../src/sessions/caller.ts';
import { probing } from '../../support/probing.ts';
import { standInMac } from '../../support/stand-in-mac.ts';
import { standInVolumes } from '../../support/stand-in-volumes.ts';

const onMac = () => probing(standInMac, { fileSystem: standInVolumes({ '/': {} }).fileSystem });

async function tick(mac, count, each = () => {}) {
  const snapshots = [];
  for (let n = 0; n < count; n++) {
    mac.advance(2000);
    each(n);
    snapshots.push(await mac.read());
  }
  return snapshots;
}

const tally = (names) => names.reduce((counts, name) => Object.assign(counts, { [name]: (counts[name] ?? 0) + 1 }), {});

test('the first snapshot is whole', async () => {
  expect(await onMac().read()).toMatchObject({
    host: { os: 'darwin', cores: 10, ramBytes: 16 * GiB, uid: 501 },
    cpu: { load1: 1.5 },
    memory: {
      usedBytes: 9 * GiB,
      availableBytes: 7 * GiB,
      wiredBytes: 2 * GiB,
      compressedBytes: GiB,
      swapUsedBytes: 512 * MiB,
      pressureLevel: 1,
    },
    limits: { processes: { used: 2, max: 4000 }, ptys: { used: 4, max: 511 } },
    processes: [{ pid: 1 }, { pid: process.pid }],
    docker: undefined,
  });
});

test('a calm Mac, with helpers coming and going, costs 18 commands a minute', async () => {
  const mac = onMac();
  mac.start(1, ['claude']);
  await mac.read();
  mac.spawned.length = 0;
  await tick(mac, 150, (n) => {
    mac.end(50_000 + n - 1);
    mac.start(1, ['/usr/libexec/helper'], { pid: 50_000 + n });
    mac.advance(-1000);
  });
  expect(tally(mac.spawned)).toEqual({ vm_stat: 50, ps: 35, sysctl: 5 });
});

test('a calm Mac still sends every section within the life of a reading', async () => {
  const mac = onMac();
  const snapshots = await tick(mac, 100);
  for (const section of ['cpu', 'memory', 'disk', 'limits', 'processes', 'sessions', 'files']) {
    const times = [...snapshots.filter((snapshot) => snapshot[section]), snapshots.at(-1)].map(({ at }) => at);
    expect(Math.max(...times.map((at, n) => at - (times[n - 1] ?? snapshots[0].at))), section).toBeLessThan(
      READING_LIFE_MS,
    );
  }
});

test.each([
  ['is growing', (state) => Object.assign(state, { appBytes: state.appBytes + 200 * MiB })],
  ['is short', (state) => Object.assign(state, { appBytes: 11 * GiB })],
  [
    'is under pressure',
    (state) => Object.assign(state, { appBytes: 2 * GiB, compressedBytes: 7 * GiB, pressureLevel: 2 }),
  ],
])('memory that %s is read on every tick', async (_how, change) => {
  const mac = onMac();
  await mac.read();
  const snapshots = await tick(mac, 10, () => change(mac.state));
  expect(snapshots.slice(2).map(({ memory }) => memory?.pressureLevel)).toEqual(Array(8).fill(mac.state.pressureLevel));
});

test('free pages that vanish end the rest at once', async () => {
  const mac = onMac();
  mac.state.freeBytes = 3 * GiB;
  await mac.read();
  expect((await tick(mac, 1))[0].memory).toBeUndefined();
  mac.state.freeBytes = 2 * GiB;
  expect((await tick(mac, 1))[0].memory).toMatchObject({ usedBytes: 9 * GiB });
});

test('a footprint holds between runs of top, follows the resident size, and ends with its process', async () => {
  const mac = onMac();
  const pid = mac.start(1, ['node', 'leak.js'], { residentBytes: 58 * MiB, footprintBytes: 20 * GiB });
  const toMemoryReading = async (wanted = undefined) => (await mac.scan(wanted)).of(pid).memoryBytes;
  expect([await toMemoryReading(), await toMemoryReading()]).toEqual([20 * GiB, 20 * GiB]);
  mac.change(pid, { residentBytes: 158 * MiB, footprintBytes: 20 * GiB + 100 * MiB });
  expect([await toMemoryReading(), await toMemoryReading({ detail: true })]).toEqual(
    Array(2).fill(20 * GiB + 100 * MiB),
  );
  expect(tally(mac.spawned).top).toBe(2);
  mac.answers.top = () => 'nonsense';
  mac.advance(60_000);
  expect(await toMemoryReading({ detail: true })).toBe(20 * GiB + 100 * MiB);
  mac.start(1, ['node', 'new.js'], { pid });
  expect(await toMemoryReading()).toBe(4 * MiB);
});

test('a large compressor brings top every minute', async () => {
  const mac = onMac();
  mac.state.compressedBytes = 4 * GiB;
  await tick(mac, 90);
  expect(tally(mac.spawned).top).toBe(3);
});

test('with no process left to start, memory is not measured and the process table reads as full', async () => {
  const mac = onMac();
  await mac.read();
  for (const name of ['vm_stat', 'sysctl', 'ps', 'top', 'lsof']) {
    mac.answers[name] = () => Promise.reject(Object.assign(new Error('spawn EAGAIN'), { code: 'EAGAIN' }));
  }
  expect(await mac.scan()).toMatchObject({
    memory: null,
    processes: null,
    sessions: null,
    limits: { processes: { used: 4000, max: 4000 } },
  });
  for (const name of Object.keys(mac.answers)) delete mac.answers[name];
  expect(await mac.scan()).toMatchObject({ memory: { usedBytes: 9 * GiB }, limits: { processes: { used: 2 } } });
});

test.each([
  ['vm_stat', 'Pages free: lots', { memory: null, processes: [{}, {}] }],
  ['ps', '', { memory: { usedBytes: 9 * GiB }, processes: null }],
  [
    'sysctl',
    '',
    { memory: { usedBytes: 9 * GiB, pressureLevel: undefined, swapUsedBytes: undefined }, processes: [{}, {}] },
  ],
])('nonsense from %s costs only its own reading', async (command, output, expected) => {
  const mac = onMac();
  await mac.read();
  mac.answers[command] = () => output;
  mac.advance(60_000);
  expect(await mac.scan()).toMatchObject(expected);
});

test('a ps that hangs is started once, delays no memory reading, and turns null', async () => {
  const mac = onMac();
  await mac.read();
  mac.state.appBytes = 12 * GiB;
  mac.answers.ps = () => new Promise(() => {});
  mac.spawned.length = 0;
  const snapshots = await tick(mac, 15);
  expect(snapshots.slice(2).every(({ memory }) => memory.usedBytes === 15 * GiB)).toBe(true);
  expect(snapshots.filter(({ processes }) => processes !== undefined).map(({ processes }) => processes)).toEqual([
    null,
  ]);
  expect(tally(mac.spawned).ps).toBe(1);
});

test('while its arguments cannot be read, what could be a client has no owner', async () => {
  const mac = onMac();
  const claude = mac.start(1, ['claude']);
  await mac.read();
  const [nested, compiler] = [['node', '/usr/local/bin/gemini'], ['clang']].map((argv) => mac.start(claude, argv));
  mac.answers.ps = (args) => (args[2].endsWith('args=') ? Promise.reject(new Error('no')) : undefined);
  const { of } = await mac.scan();
  expect([of(nested).owner, of(compiler).owner]).toEqual([undefined, claude]);
  delete mac.answers.ps;
  expect((await mac.scan()).of(nested)).toMatchObject({ kind: 'agent', owner: claude });
});

test('the probe, the watchdog and the kill checker agree on a process', async () => {
  const mac = onMac();
  const pid = mac.start(1, ['/opt/a "long" name, cut short']);
  const table = new DarwinProcessTable(mac.mac);
  const [{ name, identity }] = table.read([pid, 4_000_000]);
  expect(name).toBe('a _long_ name_ c');
  expect((await mac.scan()).of(pid)).toMatchObject({ name, identity });
  expect(table.list().at(-1)).toMatchObject({ name, identity, memoryBytes: 4 * MiB });
  mac.answers.ps = () => '';
  expect(() => table.read([pid])).toThrow('could not read the process table');
});

test('room and the own session are read without the monitor', () => {
  const { mac, start, change, answers } = standInMac();
  expect(readMacRoom(mac)).toEqual({
    ramBytes: 16 * GiB,
    usedBytes: 9 * GiB,
    availableBytes: 7 * GiB,
    cores: 10,
    load1: 1.5,
    left: { ramBytes: expect.closeTo(7.4 * GiB, 0), swapBytes: expect.closeTo(0.798 * GiB, 0), swapGrows: true },
  });
  const launcher = start(start(1, ['claude']), ['node', '/usr/local/bin/codex']);
  const inner = start(launcher, ['/x/codex'], { pgid: launcher });
  change(process.pid, { ppid: start(inner, ['sh', '-c', 'claude']) });
  expect(findOwnClient(new DarwinProcessTable(mac))).toMatchObject({
    pid: launcher,
    client: 'codex',
  });
  change(process.pid, { ppid: start(inner, ['tmux']) });
  expect(findOwnClient(new DarwinProcessTable(mac))).toBeUndefined();
  answers.vm_stat = () => '';
  expect(() => readMacRoom(mac)).toThrow('no usable page counts');
});
