import { randomBytes } from 'node:crypto';
import { appendFileSync, linkSync, mkdirSync, rmSync, statSync, symlinkSync, truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { GiB, MiB } from '../../../src/core/units.ts';
import { FileWatch } from '../../../src/probe/files/file-watch.ts';
import { tempFolder } from '../../support/sandbox.ts';
import { standInMac } from '../../support/stand-in-mac.ts';

const NOISE = randomBytes(MiB);

function setUp() {
  const folder = tempFolder();
  const mac = standInMac(folder);
  const watch = new FileWatch(mac.platform().processes, mac.now);
  const device = statSync(folder).dev;
  const disk = { mount: '/', totalBytes: 500 * GiB, freeBytes: 100 * GiB };
  return {
    mac,
    disk,
    device,
    folder,
    task: (name) => join(folder, 'claude-501/-work-shop/session/tasks', name),
    grow(path, mebibytes) {
      mkdirSync(dirname(path), { recursive: true });
      for (let n = 0; n < mebibytes; n++) appendFileSync(path, NOISE);
      disk.freeBytes -= mebibytes * MiB;
    },
    async read(lit = false) {
      mac.advance(10_000);
      const processes = [...mac.table.values()].map((row) => ({ kind: 'other', ...row }));
      const files = await watch.read({
        effort: { now: false, lit },
        volumes: [{ reading: disk, devices: [device] }],
        isDead: () => false,
        processes,
        environments: [{ HOME: folder, TMPDIR: folder }],
      });
      expect(files.filter(({ volume }) => volume !== '/')).toEqual([]);
      return files.map(({ volume: _volume, ...file }) => file);
    },
  };
}

test("agents' large output is listed with its writer, and then only measured", async () => {
  const { mac, task, grow, read, folder } = setUp();
  const [output, log] = [task('a.output'), join(folder, '.codex/log/codex-tui.log')];
  grow(output, 3);
  grow(log, 2);
  appendFileSync(task('small.output'), 'x');
  symlinkSync(output, task('link.output'));
  appendFileSync(task('sparse.output'), '');
  truncateSync(task('sparse.output'), GiB);
  const files = [{ path: output }];
  const claude = mac.start(1, ['claude'], { files, kind: 'agent', cpuSeconds: 900 });
  const writer = mac.start(mac.start(claude, ['bash'], { files, kind: 'shell' }), ['yes'], { files, cpuSeconds: 3 });
  expect(await read()).toEqual([
    { path: output, bytes: 3 * MiB, writer },
    { path: log, bytes: 2 * MiB },
  ]);
  grow(output, 1);
  rmSync(log);
  mac.end(writer);
  expect(await read()).toEqual([{ path: output, bytes: 4 * MiB }]);
  expect(mac.spawned).toEqual(['lsof']);
});

test('of two programs that share a file, neither is named as its writer', async () => {
  const { mac, task, grow, read } = setUp();
  const files = [{ path: task('a.output') }];
  grow(task('a.output'), 2);
  mac.start(1, ['trainer'], { files, cpuSeconds: 900 });
  expect(await read()).toMatchObject([{ writer: expect.any(Number) }]);
  mac.start(1, ['chatter'], { files, cpuSeconds: 0.1 });
  grow(task('a.output'), 11);
  expect(await read()).toEqual([{ ...files[0], bytes: 13 * MiB }]);
});

test.each(['a.log', 'a.db'])('the holder of %s is its writer only while it writes what that gains', async (name) => {
  const { mac, task, grow, read } = setUp();
  const path = task(name);
  grow(path, 2);
  const holder = mac.start(1, ['trainer'], { files: [{ path }], ioBytes: 1 });
  const writerAfter = async (ownBytes) => {
    grow(path, 11);
    mac.table.get(holder).ioBytes += ownBytes;
    return (await read())[0].writer;
  };
  await read();
  expect([await writerAfter(100), await writerAfter(100)]).toEqual([undefined, undefined]);
  truncateSync(path, 2 * MiB);
  await read();
  expect(await writerAfter(100)).toBeUndefined();
  expect(await writerAfter(11 * MiB)).toBe(holder);
});

test("a client's output that is kept under a second name is not listed, and so never emptied", async () => {
  const { task, grow, read, folder } = setUp();
  grow(task('a.output'), 2);
  expect(await read()).toHaveLength(1);
  linkSync(task('a.output'), join(folder, 'results.txt'));
  expect(await read()).toEqual([]);
});

test('space that goes unexplained starts a search, which finds any file that grows fast, but no VM disk', async () => {
  const { mac, disk, folder, grow, read } = setUp();
  expect(await read()).toEqual([]);
  const [log, database, image] = ['app.log', 'data.db', 'vm.raw'].map((name) => join(folder, name));
  for (const path of [log, database, image]) grow(path, 17);
  const writer = mac.start(1, ['app'], { files: [{ path: log }, { path: database }] });
  mac.start(1, ['vfkit'], { files: [{ path: image }], kind: 'vm' });
  expect(await read()).toEqual([]);
  expect(mac.spawned).toHaveLength(1);
  disk.freeBytes -= 2 * GiB;
  expect(await read()).toEqual([]);
  for (const path of [log, image]) grow(path, 11);
  expect(await read()).toEqual([{ path: log, bytes: 28 * MiB, writer }]);
});

test('a deleted file is followed for as long as it is held, if it is on our volume', async () => {
  const { mac, device, read } = setUp();
  const held = { path: '/work/old.log', bytes: GiB, device, deleted: true };
  const writer = mac.start(1, ['app'], { files: [held, { ...held, path: '/elsewhere', device: device + 1 }] });
  expect(await read()).toEqual([{ path: '/work/old.log', bytes: GiB, writer, deleted: true }]);
  held.bytes = 2 * GiB;
  expect(await read()).toMatchObject([{ bytes: 2 * GiB }]);
  mac.end(writer);
  expect(await read()).toEqual([]);
});

test('the light coming on starts a search', async () => {
  const { task, grow, read } = setUp();
  await read();
  grow(task('a.output'), 2);
  expect(await read()).toEqual([]);
  expect(await read(true)).toHaveLength(1);
});
