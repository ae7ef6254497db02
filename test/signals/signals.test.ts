import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { GiB, MiB } from '../../src/core/units.ts';
import { chartsFor, LIGHT_CHART } from '../../src/signals/charts.ts';
import { Signals } from '../../src/signals/signals.ts';
import { agent, child, observe, processAt, several, snapshotAt, T0, UID } from '../support/snapshots.ts';

const chart = (observation, name) => observation.sample.charts[`mac_pressure.${name}`];
const using = (mibAt) => ({ memory: (seconds) => ({ usedBytes: mibAt(seconds) * MiB, availableBytes: GiB }) });
const restarted = (signals) => new Signals(JSON.parse(JSON.stringify(signals.save())));

test.each(['linux', 'darwin'])('fills exactly the charts of the catalogue on %s', (os) => {
  const { sample } = observe(new Signals(), { host: { os, cores: 8, ramBytes: GiB, uid: UID } });
  const expected = chartsFor(os).filter((spec) => spec !== LIGHT_CHART);
  expect(Object.fromEntries(Object.entries(sample.charts).map(([id, values]) => [id, Object.keys(values)]))).toEqual(
    Object.fromEntries(expected.map(({ id, dimensions }) => [id, dimensions])),
  );
});

test('a chart is filled again only once its section has been read', () => {
  const signals = new Signals();
  const diskAt = (seconds, disk) => chart(signals.observe({ ...snapshotAt(seconds), disk }), 'disk');
  const first = diskAt(0, { totalBytes: 8 * GiB, freeBytes: 4 * GiB });
  expect(diskAt(2, undefined)).toBe(first);
  expect([diskAt(4, { totalBytes: 8 * GiB, freeBytes: GiB }).free, diskAt(6, null).free]).toEqual([1, null]);
});

describe('what is not measured', () => {
  test('is kept for 30 s when left out, and is then null, never zero', () => {
    const signals = new Signals();
    observe(signals, {}, 10);
    const bare = (seconds) => signals.observe({ v: 1, at: T0 + seconds * 1000, host: snapshotAt(0).host });
    expect([chart(bare(40), 'ram'), chart(bare(40), 'cpu'), bare(40).blind]).toEqual([
      { used: 87.5 },
      { busy: 12.5 },
      [],
    ]);
    const blind = bare(41);
    expect(blind.blind).toEqual(['cpu', 'memory', 'disk', 'limits', 'processes']);
    const figures = Object.values(blind.sample.charts).flatMap(Object.values);
    expect(figures.filter((value) => value !== null)).toEqual([16 * 1024, 41]);
  });

  test('includes Docker only when it is there and fails', () => {
    expect(observe(new Signals(), {}).blind).toEqual([]);
    expect(observe(new Signals(), { docker: null }).blind).toEqual(['docker']);
  });
});

test.each([
  ['a sleep', 4000, 1000],
  ['a clock set back', -500, 1000],
])('%s gives no rate, and starts the watch again', (_, seconds, swapInMib) => {
  const signals = new Signals();
  const swapping = (mib) => ({ memory: { usedBytes: GiB, availableBytes: GiB, swapInBytes: mib * MiB } });
  signals.observe(snapshotAt(0, swapping(0)));
  expect(chart(signals.observe(snapshotAt(10, swapping(50))), 'swap_io').in).toBe(5);
  const after = signals.observe(snapshotAt(seconds, swapping(swapInMib)));
  expect([chart(after, 'swap_io').in, chart(after, 'monitor').watched]).toEqual([null, 0]);
  expect(chart(signals.observe(snapshotAt(seconds + 10, swapping(0))), 'swap_io').in).toBeNull();
});

test.each([
  ['a freeze', 45, [75, 70]],
  ['a freeze that is only just one', 12.6, [21, 70]],
  ['a sleep that began in a stall', 11.4, [null, 0]],
])('a gap of a minute is told by its stall: %s', (_, stalledSeconds, expected) => {
  const signals = new Signals();
  const stalled = (stallSeconds) => ({ memory: { usedBytes: GiB, availableBytes: GiB, stallSeconds } });
  observe(signals, stalled(100), 10);
  const after = signals.observe(snapshotAt(70, stalled(100 + stalledSeconds)));
  const share = chart(after, 'stall').memory;
  expect([share && Math.round(share), chart(after, 'monitor').watched]).toEqual(expected);
});

describe('growth', () => {
  test('is the rate of any steady rise, over every span', () => {
    fc.assert(
      fc.property(fc.double({ min: 0.01, max: 500, noNaN: true }), (rate) => {
        const growth = chart(
          observe(
            new Signals(),
            using((seconds) => seconds * rate),
            3800,
          ),
          'memory_growth',
        );
        for (const value of Object.values(growth)) expect(value).toBeCloseTo(rate, 3);
      }),
      { numRuns: 5 },
    );
  });

  test('is nothing for a step, whenever it came', () => {
    fc.assert(
      fc.property(fc.integer({ min: 0, max: 3800 }), (at) => {
        const growth = chart(
          observe(
            new Signals(),
            using((seconds) => (seconds >= at ? 9000 : 1000)),
            3800,
          ),
          'memory_growth',
        );
        expect(Object.values(growth)).toEqual([0, 0, 0, 0, 0, 0]);
      }),
      { numRuns: 15 },
    );
  });

  test('counts the compressor and swap, and not a model', () => {
    const memory = (s) => ({
      usedBytes: 9 * GiB + s * 8 * MiB,
      availableBytes: GiB,
      compressedBytes: s * 2 * MiB,
      swapUsedBytes: s * MiB,
    });
    const processes = [{ pid: 10, kind: 'model', gib: (s) => (s * 8) / 1024 }];
    expect(chart(observe(new Signals(undefined, () => 60), { memory, processes }, 70), 'memory_growth').last_1m).toBe(
      3,
    );
  });

  test('over an hour survives a restart, and so does whose a leftover was', () => {
    const before = new Signals();
    const machine = {
      ...using((seconds) => seconds),
      processes: [agent(5, { diesAt: 3650 }), child(10, 5, { gib: (seconds) => seconds / 1000 })],
      sessions: (seconds) => (seconds < 3650 ? [{ pid: 5, client: 'gemini', project: 'shop' }] : []),
    };
    observe(before, machine, 3600);
    const after = observe(restarted(before), machine, 3760, 3700);
    expect(chart(after, 'memory_growth').last_1h).toBe(1);
    expect(after.processes[0].session).toMatchObject({ ended: true, client: 'gemini', project: 'shop' });
    expect(after.processes[0].hourAgoBytes).toBeLessThan(2 * GiB);
    expect(chart(observe(new Signals({ v: 1, machine: 3 }), machine, 3760, 3700), 'memory_growth').last_1h).toBeNull();
  });

  test('keeps a bounded past', () => {
    const signals = new Signals();
    const machine = { ...using((seconds) => seconds % 977), processes: [agent(5)] };
    const sizeAfter = (to, from) => observe(signals, machine, to, from) && JSON.stringify(signals.save()).length;
    expect(sizeAfter(10_000, 0) * 1.1).toBeGreaterThan(sizeAfter(50_000, 10_010));
  });
});

describe('hog charts', () => {
  const hogs = (observation) => Object.values(observation.sample.subjects).sort();

  test('follow the busiest, with work apart, and never a VM, a kept process or another user', () => {
    const processes = [
      ...[0.9, 0.8, 0.7, 0.1].map((cores, n) => ({ pid: 10 + n, cores })),
      { pid: 20, kind: 'build', cores: 1 },
      ...[{ kind: 'vm' }, { uid: 0 }, {}].map((fields, n) => ({ pid: 30 + n, cores: 4, ...fields })),
    ];
    const signals = new Signals();
    for (const seconds of [0, 10]) signals.observe(snapshotAt(seconds, { processes }), [processAt(0, { pid: 32 })]);
    const observation = signals.observe(snapshotAt(20, { processes }), [processAt(0, { pid: 32 })]);
    expect(hogs(observation)).toEqual(['node 10', 'node 11', 'node 12', 'node 20']);
    expect([chart(observation, 'hog_1').cpu, chart(observation, 'work_hog_1').cpu]).toEqual([90, 100]);
  });

  test('drop to zero between two processes, and are not taken from a spinner by a newcomer', () => {
    const signals = new Signals();
    const processes = [...several(3, 10, { cores: 1, diesAt: 50 }), { pid: 20, cores: 6, bornAt: 15 }];
    const seen = [0, 10, 20, 30, 40, 50, 60].map(
      (seconds) => chart(signals.observe(snapshotAt(seconds, { processes })), 'hog_1').cpu,
    );
    expect(seen).toEqual([0, 100, 100, 100, 100, 0, 600]);
  });

  test('are given up to a process that is much busier', () => {
    const processes = [...several(3, 10, { cores: 0.2 }), { pid: 20, cores: 1, bornAt: 15 }];
    expect(hogs(observe(new Signals(), { processes }))).toContain('node 20');
  });
});
