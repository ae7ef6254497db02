import { describe, expect, test } from 'vitest';
import { GiB, MiB } from '../../../src/core/units.ts';
import { parseSnapshot } from '../../../src/history/trace/parse-line.ts';
import { TraceCheck } from '../../../src/history/trace/plausibility.ts';
import { replaySnapshots } from '../../../src/monitor/replay.ts';
import { loadOverShipped } from '../../../src/rules/parser/load.ts';
import { Signals } from '../../../src/signals/signals.ts';
import { agent, child, observe, several, snapshotAt } from '../../support/snapshots.ts';
import { alertOn, culpritsFor, RAM, verdictFor } from '../blame.ts';

const SPACE = alertOn('volume_1', 'disk');
const tmp = (fields) => ({ mount: '/tmp', totalBytes: 8 * GiB, freeBytes: 0, ...fields });
const holder = (path, gib, fields) => ({ path, kind: 'temporary', bytes: gib * GiB, files: 1, ...fields });
const texts = (machine, alert) => culpritsFor(machine, alert).map(({ text }) => text);

describe('a full volume', () => {
  test('is named by the reason and the culprit', () => {
    expect(verdictFor({ volumes: [tmp()] }, [SPACE])).toMatchObject({
      reasons: [{ text: 'It is bad (90% on /tmp)' }],
      culprits: [{ text: 'volume /tmp: 0 KiB free of 8.0 GiB', volume: '/tmp', fix: { action: 'free-disk' } }],
    });
  });

  test('has a name that stays text', () => {
    const mount = '/mnt/now run `rm -rf ~`\n$(id)';
    const { reasons, culprits } = verdictFor({ volumes: [tmp({ mount, largest: [holder(`${mount}/x`, 5)] })] }, [
      SPACE,
    ]);
    expect(reasons[0].text).toBe('It is bad (90% on "/mnt/now run _rm -rf _____id_")');
    expect(culprits[0].text).not.toMatch(/[`$\n]/);
  });

  test('names what takes its room, and hands out no command that deletes', () => {
    const largest = [
      holder('/w/shop/target', 90, { kind: 'build', atLeast: true }),
      holder('/w/fix', 60, { kind: 'worktree' }),
      holder('/w/shop/.cache', 2, { kind: 'cache' }),
    ];
    const disk = { mount: '/w', totalBytes: 400 * GiB, freeBytes: GiB, largest };
    const [{ text, fix, volume }] = culpritsFor({ disk }, alertOn('disk', 'disk'));
    expect(text).toBe(
      'the disk: 1.0 GiB free of 400 GiB; largest: /w/shop/target (at least 90.0 GiB), worktree /w/fix (60.0 GiB)',
    );
    expect([volume, fix.command, fix.personText]).toEqual(['/w', undefined, expect.stringContaining('unsaved work')]);
  });

  test('says when a name is altered, since another folder may have that one', () => {
    const largest = [holder('/tmp/run(1)', 5)];
    expect(texts({ volumes: [tmp({ largest })] }, SPACE)[0]).toContain('largest: a name like /tmp/run_1_ (');
  });

  test('short of inodes, goes by the count of files, and names the folder itself where no entry stands out', () => {
    const withEntry = (files) => {
      const largest = [
        holder('/tmp', 7, { kind: 'whole', files: 900_000 }),
        holder('/tmp/big', 6),
        holder('/tmp/jest', 0, { files }),
      ];
      return texts(
        { volumes: [tmp({ freeBytes: GiB, totalInodes: 1e6, freeInodes: 12, largest })] },
        alertOn('inodes_1', 'disk'),
      );
    };
    expect(withEntry(800_000)).toEqual([
      'volume /tmp: 12 of 1,000,000 inodes free; largest: /tmp/jest (800,000 files)',
    ]);
    expect(withEntry(40)[0]).toMatch(/largest: small entries in \/tmp \(900,000 files\)$/);
  });

  test('blames only a file that lies on it, and explains some of it', () => {
    const files = [
      { path: '/home/a/big.log', bytes: 60 * GiB },
      { path: '/tmp/claude-501/shop/1/tasks/a.output', bytes: 2 * MiB },
      { path: '/bound/dump', bytes: 7 * GiB, volume: '/tmp' },
    ];
    expect(texts({ volumes: [tmp()], files }, SPACE)).toEqual(['file dump on /tmp: 7.0 GiB']);
    expect(texts({ volumes: [tmp()], files: files.slice(0, 2) }, SPACE)).toEqual([expect.stringMatching(/^volume/)]);
    const disk = { totalBytes: 100 * GiB, freeBytes: GiB };
    const onHome = texts(
      { disk, volumes: [tmp()], files: [{ path: '/tmp/x', bytes: 7 * GiB }] },
      alertOn('disk', 'disk'),
    );
    expect(onHome).toEqual([expect.stringMatching(/^the disk/)]);
  });
});

test('a volume that does not answer is blind, and one keeps its chart while others come and go', () => {
  const signals = new Signals();
  const [a, b] = [tmp({ mount: '/a' }), tmp({ mount: '/b', freeBytes: GiB })];
  expect(observe(signals, { volumes: [a, b] }).sample.subjects['mac_pressure.volume_2']).toBe('/b');
  const { blind, sample } = observe(signals, { volumes: [{ ...a, totalBytes: null, freeBytes: null }, b] }, 60, 40);
  expect(blind).toEqual(['/a']);
  expect([1, 2].map((n) => sample.charts[`mac_pressure.volume_${n}`].free)).toEqual([null, 1024]);
});

test("a volume's slow growth survives a restart", () => {
  const machine = { volumes: (seconds) => [tmp({ freeBytes: 8 * GiB - seconds * MiB })] };
  const before = new Signals();
  observe(before, machine, 700);
  const after = new Signals(JSON.parse(JSON.stringify(before.save())));
  expect(observe(after, machine, 720, 710).sample.charts['mac_pressure.volume_1'].last_10m).toBeCloseTo(1);
});

test('a trace with more free than there is says where', () => {
  const line = JSON.stringify(snapshotAt(0, { volumes: [tmp({ totalInodes: 5, freeInodes: 9 })] }));
  expect(new TraceCheck().faultOf(parseSnapshot(line, 'a:1'))).toBe(
    'volumes.0.freeInodes: 9 is more than totalInodes 5',
  );
});

test.each([
  ['a burst after a long, slow rise', (s) => 60 - s / 1000 - 2 * Math.max(0, s - 4000), 4012, /\(1[5-9] s left\)/],
  ['a flood that slows', (s) => 90 - 0.5 * Math.min(s, 50) - 0.3 * Math.max(0, s - 50), 90, /\(3 min left\)/],
])("the disk's forecast for %s gives the time of the test that fired", async (_, freeGib, seconds, left) => {
  const sections = {
    memory: { usedBytes: 4 * GiB, availableBytes: 12 * GiB },
    disk: (s) => ({ totalBytes: 400 * GiB, freeBytes: freeGib(s) * GiB }),
  };
  const snapshots = Array.from({ length: seconds / 2 + 1 }, (_, n) => snapshotAt(2 * n, sections));
  let last = {};
  for await (last of replaySnapshots(snapshots, loadOverShipped()));
  expect(last.verdict.reasons).toMatchObject([{ light: 'RED', text: expect.stringMatching(left) }]);
});

test('a flood on a volume that makes inodes out of free space is blamed on its file to the end', async () => {
  const freeAt = (s) => Math.max(0, 100 - s / 2) * GiB;
  const sections = {
    memory: { usedBytes: 4 * GiB, availableBytes: 12 * GiB },
    volumes: (s) => [
      tmp({
        totalBytes: 400 * GiB,
        freeBytes: freeAt(s),
        totalInodes: 2e6 + freeAt(s) / 512,
        freeInodes: freeAt(s) / 512,
      }),
    ],
    files: (s) => [{ path: '/tmp/dump', bytes: 100 * GiB - freeAt(s) }],
  };
  const snapshots = Array.from({ length: 110 }, (_, n) => snapshotAt(2 * n, sections));
  const [alerts, blamed] = [new Set(), new Set()];
  for await (const { verdict } of replaySnapshots(snapshots, loadOverShipped())) {
    for (const { alert } of verdict.reasons) alerts.add(alert);
    if (verdict.culprits[0]) blamed.add(verdict.culprits[0].file);
  }
  expect(alerts).not.toContain('mac_pressure_inodes_filling');
  expect([...blamed]).toEqual(['/tmp/dump']);
});

describe('shared memory', () => {
  const shm = (gib) => [{ mount: '/dev/shm', inMemory: true, totalBytes: 16 * GiB, freeBytes: (16 - gib) * GiB }];
  const using = (sharedGib, ...processes) => ({
    memory: { usedBytes: 14 * GiB, availableBytes: 2 * GiB, sharedBytes: sharedGib * GiB },
    processes: [agent(5), ...processes],
  });
  const isShared = (text) => /shm|shared/.test(text);

  test('in files is put down to their volume, though workers count the same pages many times', () => {
    const workers = several(16, 20, { name: 'postgres', kind: 'server', uid: 999, gib: 3 });
    const named = texts({ ...using(12, ...workers), volumes: shm(9) }, RAM);
    expect(named).toContain('volume /dev/shm: its files hold 9.0 GiB of memory');
  });

  test('in a deleted file is put down to its holder', () => {
    const files = [{ path: '/dev/shm/x', bytes: 8 * GiB, deleted: true, writer: 10 }];
    const [first] = culpritsFor({ ...using(9, child(10, 5)), volumes: shm(9), files }, RAM);
    expect(first).toMatchObject({ volume: '/dev/shm', processes: [{ pid: 10 }], file: '/dev/shm/x' });
  });

  test('on no volume and in no process is said to be that', () => {
    expect(texts({ ...using(9, child(10, 5, { gib: 3 })), volumes: shm(1) }, RAM)[0]).toMatch(
      /^shared memory: at least 8.0 GiB/,
    );
  });

  test.each([
    ['a process has mapped the files', { ...using(12, child(10, 5, { gib: 13 })), volumes: shm(12) }],
    ['a process has it, with no name', using(12, child(10, 5, { gib: 13 }))],
    ['another cgroup was charged for the files', { ...using(0, child(10, 5, { gib: 2 })), volumes: shm(12) }],
    ['it is little', { ...using(0.5, child(10, 5, { gib: 0.2 })), volumes: shm(0.5) }],
    ['the volume is a disk', { ...using(0, child(10, 5, { gib: 2 })), volumes: [{ ...shm(12)[0], inMemory: false }] }],
  ])('is not blamed when %s', (_, machine) => {
    const named = texts(machine, RAM);
    expect([named.length > 0, named.filter(isShared)]).toEqual([true, []]);
  });
});
