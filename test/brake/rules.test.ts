import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BrakeRules } from '../../src/brake/rules.ts';
import { MiB } from '../../src/core/units.ts';
import { app, play } from './machine.ts';

test.each([1024, 8192, 65_536])(
  'on %i MiB, a test that takes a fifth of RAM a second is paused, and then ended',
  (ram) => {
    for (const at of [3, 3.7, 4.4, 5.1]) {
      const { fates, leastLeft, jobs } = play(ram, [{ at, rate: ram / 5 }], { seconds: 40 });
      expect([fates, jobs[0].orders[0]]).toEqual([['ended'], 'pause']);
      expect(leastLeft).toBeGreaterThan(24);
    }
  },
);

test.each([0.5, 4, 60])('a leak of %f MiB a second is paused within 0.3 s of the floor', (rate) => {
  const { jobs, atFloorMs, fates } = play(2048, [app(1700), { at: 1, rate, size: 130 }], { seconds: 500 });
  expect(jobs[1].pausedAtMs - atFloorMs).toBeLessThanOrEqual(300);
  expect(fates).toEqual(['running', 'ended']);
});

test.each([
  [20, 80],
  [600, 125],
  [1500, 125],
  [1500, 220],
])('a build that takes %i MiB a second, and fits with %i MiB to spare, finishes', (rate, spare) => {
  expect(play(2048, [{ rate, peak: 2048 - spare }]).fates).toEqual(['finished']);
});

test('with room, nothing is ordered, the processes are not read, and memory seldom', () => {
  const { jobs, scans, looks } = play(16_384, [{ rate: 300, peak: 3000, holds: 100 }], { seconds: 100 });
  expect([jobs[0].orders, scans]).toEqual([[], 0]);
  expect(looks).toBeLessThan(45);
});

test('a steady test is left alone when the person’s program takes the last memory', () => {
  const { jobs } = play(2048, [{ rate: 500, peak: 900, holds: 200 }, app(1140, { at: 10, rate: 50 })], { seconds: 60 });
  expect(jobs[0].orders).toEqual([]);
});

test('nor is one paused that explains little of the fall', () => {
  const { jobs } = play(2048, [{ rate: 5 }, app(1900, { rate: 100 })], { seconds: 19 });
  expect(jobs[0].orders).toEqual([]);
});

test('a small command, such as a hook, runs through on a machine that is under the floor', () => {
  const { jobs, fates } = play(1024, [app(960), { at: 5, rate: 20, peak: 20, holds: 1 }], { seconds: 20 });
  expect([jobs[1].orders, fates[1]]).toEqual([[], 'finished']);
});

test('of a leak and a slow build, only the leak is lost', () => {
  const { fates } = play(4096, [
    { rate: 10, peak: 800 },
    { at: 20, rate: 200 },
  ]);
  expect(fates).toEqual(['finished', 'ended']);
});

test('a paused test goes on when room comes back', () => {
  const { fates, jobs } = play(2048, [app(1200, { holds: 22 }), { at: 1, rate: 60, peak: 1500 }]);
  expect([fates[1], jobs[1].orders.at(-1)]).toEqual(['finished', 'resume']);
});

test('a paused test waits for a build that is about to finish', () => {
  expect(
    play(2048, [
      { rate: 500, peak: 1200, holds: 80 },
      { at: 5, rate: 100, peak: 1200 },
    ]).fates,
  ).toEqual(['finished', 'finished']);
});

test('where three builds cannot all fit, the oldest finishes and the youngest goes', () => {
  const builds = [0, 0.1, 0.2].map((at) => ({ at, rate: 100, peak: 920 }));
  expect(play(2048, builds).fates).toEqual(['finished', 'finished', 'ended']);
});

test('no second build is ended while the first victim is still giving its memory back', () => {
  const builds = [0, 0.1, 0.2].map((at) => ({ at, rate: 100, peak: 920, diesMs: 3000 }));
  expect(play(2048, builds).fates).toEqual(['finished', 'finished', 'ended']);
});

test('a fast job that fits does not wait for a test that runs beside it', () => {
  const watcher = { rate: 500, peak: 300, holds: Infinity };
  const { fates, jobs } = play(4096, [watcher, { at: 3, rate: 1500, peak: 3300 }], { seconds: 15 });
  expect([jobs[1].orders[0], fates[1]]).toEqual(['pause', 'finished']);
});

test('beside a command that stays paused, the agent’s hooks and small commands still run', () => {
  const hooks = [30, 32, 34].map((at) => ({ at, rate: 150, peak: 20, holds: 1, isEndable: false }));
  const { fates } = play(2048, [{ rate: 100, isEndable: false }, ...hooks], { seconds: 40 });
  expect(fates).toEqual(['paused', 'finished', 'finished', 'finished']);
});

test('many small commands together are paused in time', () => {
  const crowd = Array.from({ length: 60 }, () => ({ at: 1, rate: 1, isEndable: false }));
  const { fates, leastLeft } = play(2048, [app(1500), ...crowd], { seconds: 40 });
  expect(fates).toContain('paused');
  expect(leastLeft).toBeGreaterThan(40);
});

test('an unknown program stays paused, the person is called once, and a small test is not given up for it', () => {
  const { fates, jobs } = play(2048, [
    { rate: 100, isEndable: false },
    { at: 14, rate: 60 },
  ]);
  expect(fates).toEqual(['paused', 'paused']);
  expect(jobs[0].orders.filter((order) => order === 'call-person')).toHaveLength(1);
});

test('while the kernel can swap, a small test is not ended', () => {
  const { fates } = play(2048, [app(1600), { at: 1, rate: 60 }], { patience: { leastEndedBytes: 512 * 2 ** 20 } });
  expect(fates[1]).toBe('paused');
});

test('a paused test is ended without the usual wait when something else takes the rest', () => {
  const { fates } = play(2048, [{ rate: 300 }, app(60, { at: 12, rate: 20 })], { seconds: 17 });
  expect(fates[0]).toBe('ended');
});

test('forks that share their pages are not taken for fast growth', () => {
  expect(play(2048, [{ rate: 100, peak: 1850, shown: 16 }]).jobs[0].orders).toEqual([]);
});

const anyJob = fc.record({
  at: fc.integer({ min: 0, max: 20 }),
  rate: fc.integer({ min: 20, max: 270 }),
  peak: fc.integer({ min: 100, max: 6000 }),
  isEndable: fc.boolean(),
});

test('whatever agents start, memory never runs out, only what may be ended is, and nothing is where all fits', () => {
  const holds = fc.property(fc.array(anyJob, { minLength: 1, maxLength: 3 }), (specs) => {
    const { leastLeft, jobs } = play(4096, specs, { seconds: 120 });
    const ended = jobs.filter(({ fate }) => fate === 'ended');
    expect(leastLeft).toBeGreaterThan(20);
    expect(ended.filter(({ isEndable }) => !isEndable)).toEqual([]);
    if (specs.reduce((sum, { peak }) => sum + peak, 0) < 4096 - 160) expect(ended).toEqual([]);
  });
  fc.assert(holds, { numRuns: 40 * Number(process.env.MAC_PRESSURE_TEST_SEEDS ?? 1) });
});

test('growth from before a long spell with room is not blamed for another program’s leap', () => {
  const server = { size: 400, rate: 5, peak: 900, holds: Infinity };
  const passing = app(1450, { at: 1, holds: 3 });
  const { jobs } = play(2048, [server, passing, app(1060, { at: 250 })]);
  expect(jobs[0].orders).toEqual([]);
});

test('a pool whose forks share their pages is not ended in place of a larger leak', () => {
  const rules = new BrakeRules();
  const patience = { endAfterMs: 0, othersMs: 0, leastEndedBytes: 0, heldBytesOf: (key) => ({ pool: 300 * MiB })[key] };
  const orders = [0, 1, 2, 3].flatMap((second) => {
    const taken = 30 * Math.min(second, 1);
    const commands = [
      { key: 'leak', bytes: (1000 + taken) * MiB, startedAt: -9000, isEndable: true },
      { key: 'pool', bytes: (3000 + taken) * MiB, startedAt: -5000, isEndable: true },
    ];
    const moment = { at: second * 1000, leftBytes: (110 - 2 * taken) * MiB, floorBytes: 128 * MiB };
    return rules.decide(moment, commands, patience);
  });
  expect(orders.find(({ action }) => action === 'end')).toMatchObject({ key: 'leak' });
});
