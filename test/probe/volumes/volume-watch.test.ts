import { mkdirSync, writeFileSync } from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { GiB } from '../../../src/core/units.ts';
import { Mounts } from '../../../src/probe/volumes/mounts.ts';
import { placesOf } from '../../../src/probe/volumes/places.ts';
import { VolumeWatch } from '../../../src/probe/volumes/volume-watch.ts';
import { probing, STAND_INS } from '../../support/probing.ts';
import { tempFolder } from '../../support/sandbox.ts';
import { standInVolumes } from '../../support/stand-in-volumes.ts';
import { until } from '../../support/until.ts';

afterEach(() => vi.useRealTimers());

function watching(mounts, options = {}) {
  vi.useFakeTimers();
  const volumes = standInVolumes(mounts, options);
  const faults = [];
  const watch = new VolumeWatch(new Mounts(volumes.fileSystem), Date.now, (_, error) => faults.push(error.message));
  async function read(...paths) {
    const places = paths.map((path) => ({ path, kind: 'project' }));
    const reading = watch.read('/home/a/.mac-pressure', places, []);
    await vi.advanceTimersByTimeAsync(15_000);
    const { home, others, silent } = await reading;
    const mountOf = ({ mount }) => mount;
    return { home: home?.reading, others: others.map(({ reading }) => reading), silent: silent.map(mountOf) };
  }
  return { ...volumes, faults, read };
}

test('each volume is measured once, under its mount point, whatever leads to it', async () => {
  const mounts = {
    '/': {},
    '/tmp': { gib: 2, freeGib: 1, files: 100, ffree: 40, inMemory: true },
    '/bound': { device: 1 },
  };
  const { read, asked } = watching(mounts, { links: { '/home/a/t': '/tmp/deep' } });
  const paths = ['/home/a/t/x', '/tmp', '/bound', '/home/a/shop'];
  expect(await read(...paths)).toEqual({
    home: { mount: '/', totalBytes: 500 * GiB, freeBytes: 200 * GiB },
    others: [{ mount: '/tmp', inMemory: true, totalBytes: 2 * GiB, freeBytes: GiB, totalInodes: 100, freeInodes: 40 }],
    silent: [],
  });
  asked.length = 0;
  await read(...paths);
  expect(asked).toHaveLength(2);
});

test('subvolumes that share their space are one volume, but two alike in memory are two', async () => {
  const small = { gib: 1, freeGib: 1, inMemory: true };
  const { read } = watching({
    '/': {},
    '/srv': { freeGib: 199.9 },
    '/mnt': { freeGib: 150 },
    '/a': small,
    '/b': small,
  });
  expect((await read('/srv', '/mnt', '/a', '/b')).others.map(({ mount }) => mount)).toEqual(['/mnt', '/a', '/b']);
});

test.each([
  ['is read-only', { isReadOnly: true, freeGib: 0 }],
  ['has no size', { gib: 0, freeGib: 0 }],
  ['is closed to us', { error: 'EACCES' }],
  ['is missing', { error: 'ENOENT' }],
])('a volume that %s is left out', async (_, volume) => {
  expect(await watching({ '/': {}, '/mnt': volume }).read('/mnt/x')).toMatchObject({ others: [], silent: [] });
});

test.each([
  [0, 0],
  [1, 0],
  [999, 1_000_000],
])('%d inodes with %d free is no count', async (files, ffree) => {
  expect((await watching({ '/': { files, ffree } }).read()).home).not.toHaveProperty('totalInodes');
});

test('a home that does not exist yet is on the volume of the folder above', async () => {
  const { read } = watching({ '/': {}, '/home': { gib: 300 } }, { missing: ['/home/a'] });
  expect((await read()).home).toMatchObject({ mount: '/home', totalBytes: 300 * GiB });
});

test.each([
  ['from the start', 0],
  ['later', 1],
])('a mount that is dead %s is asked once, blinds no other, and can come back', async (_, goodReads) => {
  const mounts = { '/': {}, '/nfs': { gib: 900 }, '/tmp': { gib: 300 }, '/gone': { error: 'ENOTCONN' } };
  const { read, hung } = watching(mounts);
  const paths = ['/nfs/a', '/nfs/b', '/nfs/c/d', '/gone/a', '/tmp'];
  if (goodReads) await read(...paths);
  mounts['/nfs'].isDead = true;
  for (let n = 0; n < 20; n++) {
    expect(await read(...paths)).toMatchObject({ home: {}, others: [{ mount: '/tmp' }], silent: ['/nfs', '/gone'] });
  }
  expect(hung).toHaveLength(1);
  mounts['/nfs'].isDead = false;
  hung[0]();
  await vi.advanceTimersByTimeAsync(1);
  expect((await read(...paths)).others).toHaveLength(2);
});

test('however many mounts die, a thread is left for the home and for volumes in memory', async () => {
  const dead = ['/a', '/b', '/c', '/d', '/e'];
  const mounts = {
    '/': {},
    '/tmp': { inMemory: true },
    ...Object.fromEntries(dead.map((name, n) => [name, { gib: 600 + n }])),
  };
  const { read, hung } = watching(mounts);
  await read(...dead, '/tmp');
  for (const name of dead) mounts[name].isDead = true;
  for (let n = 0; n < 20; n++) {
    expect(await read(...dead, '/tmp')).toMatchObject({
      home: { mount: '/' },
      others: [{ mount: '/tmp' }],
      silent: dead,
    });
  }
  expect(hung).toHaveLength(3);
});

test('a home volume that hangs is not measured, and the others are', async () => {
  const { read, faults } = watching({ '/': {}, '/home': { isDead: true }, '/tmp': { gib: 300 } });
  expect(await read('/tmp')).toMatchObject({ home: undefined, others: [{ mount: '/tmp' }] });
  expect(faults).toEqual(['/home does not answer']);
});

test("the places are the temporary folders and the sessions' own, and all of somebody's files are never searched", () => {
  const sessions = [
    { cwd: '/work/shop', variables: { TMPDIR: '/scratch' } },
    { cwd: '/home/a', variables: { TMPDIR: 'relative' } },
    { cwd: '/home' },
    { cwd: '/' },
  ];
  const places = placesOf({ HOME: '/home/a', TMPDIR: '/tmp' }, sessions).filter(({ path }) => path !== '/dev/shm');
  expect(places.map(({ kind, path }) => `${kind} ${path}`)).toEqual([
    'temporary /tmp',
    'temporary /scratch',
    'project /work/shop',
    'wide /home/a',
    'wide /home',
    'wide /',
  ]);
});

test('a volume is searched only while it is blamed, and not again at each reading', async () => {
  const project = tempFolder();
  mkdirSync(`${project}/dist`);
  const watch = new VolumeWatch(new Mounts(), () => 0, expect.unreachable);
  const read = async (blamed) => (await watch.read(project, [{ path: project, kind: 'project' }], blamed)).home.reading;
  const { mount, largest } = await read([]);
  expect(largest).toBeUndefined();
  await until('the search', async () => (await read([mount])).largest);
  writeFileSync(`${project}/dist/late.js`, '');
  await read([mount]);
  expect((await read([mount])).largest).toMatchObject([{ kind: 'build', files: 1 }]);
  expect((await read([])).largest).toBeUndefined();
});

test.each(STAND_INS)('%s: the snapshot has the other volumes, and goes on while the home hangs', async (_, standIn) => {
  const mounts = { '/': {}, '/tmp': { gib: 300, files: 90, ffree: 9 } };
  const machine = probing(standIn, { fileSystem: standInVolumes(mounts).fileSystem });
  const snapshot = await machine.read();
  expect([snapshot.disk, ...snapshot.volumes]).toContainEqual(
    expect.objectContaining({ mount: '/tmp', freeInodes: 9 }),
  );
  for (const volume of Object.values(mounts)) volume.isDead = true;
  const later = [];
  for (let n = 0; n < 3; n++) {
    machine.advance(16_000);
    later.push(await machine.read());
  }
  expect(later.map(({ disk }) => disk)).toContain(null);
  expect(later.every(({ memory }) => memory.usedBytes > 0)).toBe(true);
});
