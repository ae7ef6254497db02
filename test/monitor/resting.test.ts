import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { GiB } from '../../src/core/units.ts';
import { Pipeline } from '../../src/monitor/pipeline.ts';
import { Stillness } from '../../src/monitor/stillness.ts';
import { BuiltinEngine } from '../../src/rules/engine/engine.ts';
import { memoryAt } from '../support/monitor.ts';
import { loadRules, parseRules } from '../support/rules.ts';
import { MACHINE, START } from '../support/ticks.ts';

const TICKS = 200;
const SHIPPED = loadRules([fileURLToPath(new URL('../../health.d', import.meta.url))]);
const snapshotAt = (tick: number, sections) => ({ v: 1, at: START + 2000 * tick, host: MACHINE, ...sections }) as const;
const alarm = (name: string, body: string) => `alarm: ${name}\non: mac_pressure.ram\nevery: 1s\n${body}\n`;

/** Plays RAM in use, by tick, as the monitor's loop does: a turn at every fourth tick at the latest. */
async function play(rules: string | undefined, usedAt: (tick: number) => number, mayRest: boolean) {
  const engine = new BuiltinEngine(rules ? parseRules({ 'test.conf': rules }) : SHIPPED, 'linux');
  const played = { litAt: -1, turns: 0, fed: [] };
  let tick = 0;
  const feed = (sample) => {
    played.fed.push(sample);
    engine.feed(sample);
  };
  const pipeline = new Pipeline(
    { kind: 'live', read: async () => [snapshotAt(tick, { memory: memoryAt(usedAt(tick)) })] },
    { feed, report: () => engine.report() },
  );
  for (; tick <= TICKS && played.litAt < 0; tick++) {
    if (mayRest && tick % 4 > 0 && engine.isSettled(9) && (await pipeline.rest())) continue;
    played.turns++;
    if ((await pipeline.turn(true, { snoozed: [], kept: [] })).verdict.light !== 'GREEN') played.litAt = tick;
  }
  return played;
}

const OVER_50 = alarm('over', 'calc: $used\nwarn: $this > 50');

test('a still machine is judged at one tick in four, and the engine gets true samples', async () => {
  const usedAt = (tick: number) => 20 + (tick % 3) / 10;
  const [resting, awake] = [await play(OVER_50, usedAt, true), await play(OVER_50, usedAt, false)];
  expect(resting.turns).toBeLessThan(TICKS / 3);
  const ramOf = ({ at, charts }) => [at, charts['mac_pressure.ram']];
  expect(resting.fed).toHaveLength(resting.turns);
  expect(awake.fed.map(ramOf)).toEqual(expect.arrayContaining(resting.fed.map(ramOf)));
});

test.each([
  [true, '$this > 50'],
  [false, '$this > 22'],
  [false, '$this > 10'],
  [true, '($this > 22) AND ($this > 50)'],
  [true, '($this > 19) AND ($this > 50)'],
  [false, '($this > 22) AND ($this > 10)'],
  [false, '($this > 22) OR ($this > 50)'],
])('at 20, settled is %s for %s', (isSettled, warn) => {
  const engine = new BuiltinEngine(parseRules({ 'test.conf': alarm('one', `calc: $used\nwarn: ${warn}`) }), 'linux');
  engine.feed({ at: START, charts: { 'mac_pressure.ram': { used: 20 } } });
  expect(engine.isSettled(9)).toBe(isSettled);
});

const SINCE = alarm('since', 'calc: ($used > 50) ? (($this > 0) ? ($this) : ($now)) : (0)');
const step = (from: number) => (tick: number) => (tick < from ? 20 : 70);

test.each([
  ['a leap', OVER_50, step],
  ['a creep', OVER_50, (from: number) => (tick: number) => 50 + (tick - from) / 1000],
  ['a short average', alarm('mean', 'lookup: average -20s unaligned of used\nwarn: $this > 50'), step],
  ['a long minimum', alarm('least', 'lookup: min -2m unaligned of used\nwarn: $this > 50'), step],
  ['a window that warms up', alarm('late', 'lookup: max -150s unaligned of used\nwarn: $this > 50'), step],
  ['a timer', `${SINCE}\n${alarm('long', 'calc: ($since > 0) ? ($now - $since) : (0)\nwarn: $this >= 60')}`, step],
])('%s lights no later for resting', async (_, rules, story) => {
  for (const from of [40, 41, 42, 43]) {
    const { litAt } = await play(rules, story(from), false);
    expect(litAt).toBeGreaterThanOrEqual(from);
    expect((await play(rules, story(from), true)).litAt).toBe(litAt);
  }
});

test.each([0.4, 0.7, 1, 2, 4, 9])(
  'a leak of %s percent a tick meets the shipped rules no later for resting',
  async (pace) => {
    for (const from of [52, 53, 54, 55]) {
      const usedAt = (tick: number) => Math.min(99, 20 + Math.max(0, tick - from) * pace);
      const [resting, awake] = [await play(undefined, usedAt, true), await play(undefined, usedAt, false)];
      expect(resting.turns).toBeLessThan(awake.turns);
      expect(resting.litAt).toBeGreaterThan(from);
      expect(resting.litAt).toBeLessThanOrEqual(awake.litAt);
    }
  },
);

const STILL = {
  cpu: { busySeconds: 5, load1: 0.1 },
  memory: { ...memoryAt(20), stallSeconds: 1, swapInBytes: 0 },
  limits: { ptys: { used: 1, max: 100 } },
  disk: { totalBytes: 100 * GiB, freeBytes: 50 * GiB },
};

test.each([
  [true, 'noise', { cpu: { busySeconds: 5.1, load1: 0.2 } }],
  [true, 'a section that is not due', { disk: undefined }],
  [false, 'a busy core', { cpu: { busySeconds: 7, load1: 0.1 } }],
  [false, 'a stall', { memory: { ...STILL.memory, stallSeconds: 1.5 } }],
  [false, 'swapping', { memory: { ...STILL.memory, swapInBytes: 4096 } }],
  [false, 'a table that fills', { limits: { ptys: { used: 9, max: 100 } } }],
  [false, 'a disk that fills', { disk: { ...STILL.disk, freeBytes: 40 * GiB } }],
  [false, 'a volume that is silent', { volumes: [{ mount: '/mnt', totalBytes: null, freeBytes: null }] }],
  [false, 'a reading that fails', { memory: null }],
  [false, 'a container', { docker: { containers: [{ name: 'db' }] } }],
  [false, 'a sleep', { at: START + 600_000 }],
])('still is %s after %s', (isStill, _, change) => {
  const stillness = new Stillness();
  for (let tick = 0; tick < 20; tick++) stillness.see(snapshotAt(tick, STILL));
  expect(stillness.see(snapshotAt(20, { ...STILL, ...change }))).toBe(isStill);
});
