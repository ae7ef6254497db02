// When the light goes out, and what it says until then. Each case has a twin that differs in one thing.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { isRecovering } from '../../src/core/verdict.ts';
import { replaySnapshots } from '../../src/monitor/replay.ts';
import { loadOverShipped } from '../../src/rules/parser/load.ts';
import { tempFolder } from '../support/sandbox.ts';
import { linux, play } from './machine.ts';

const seeds = Array.from({ length: Number(process.env.MAC_PRESSURE_TEST_SEEDS ?? 1) }, (_, n) => n + 1);

/** A session's job that holds `mib(t)`, and does not exist while that is 0. */
const job = (mib, more = {}) => ({
  ...{ id: 'job', name: 'ld', kind: 'build', parent: 'main', owner: 'main', cpu: 1 },
  ...{ count: (t) => Number(mib(t) > 0), mib, ...more },
});
const between = (from, to, value) => (t) => (t >= from && t < to ? value : 0);
/** Takes a Linux machine of 32 GiB to about 90%. */
const FULL_MIB = 26_700;
const secondsLeft = ({ text }) => {
  const [, figure, unit] = /\((\d+) (s|min) left\)/.exec(text);
  return figure * (unit === 's' ? 1 : 60);
};

describe.each(seeds)('seed %i', (seed) => {
  async function verdictsOf(scenario, ...ruleFolders) {
    const played = [...play({ machine: linux(32, 8), every: 2, survives: true, ...scenario }, seed)];
    const shown = played.filter(({ t }) => t >= -240);
    const verdicts = [];
    const slept = (t) => (t >= scenario.sleepsAt ? 8 * 3_600_000 : 0);
    const snapshots = shown.map(({ t, snapshot }) => ({ ...snapshot, at: snapshot.at + slept(t) }));
    for await (const { verdict } of replaySnapshots(snapshots, loadOverShipped(...ruleFolders))) {
      verdicts.push({ ...verdict, t: shown[verdicts.length].t });
    }
    return verdicts;
  }
  const litSpans = (verdicts) =>
    verdicts.flatMap(({ t, light }, n) => {
      if (light === 'GREEN' || verdicts[n - 1].light !== 'GREEN') return [];
      return [[t, verdicts.slice(n).find((later) => later.light === 'GREEN')?.t]];
    });

  test.each([
    [6, 60],
    [240, 238],
    [1100, 900],
  ])('pressure for %i s is held for %i s, and the time given is true', async (lasted, hold) => {
    const verdicts = await verdictsOf({ seconds: lasted + hold + 20, groups: [job(between(0, lasted, FULL_MIB))] });
    expect(litSpans(verdicts)).toEqual([[0, lasted + hold]]);
    const recovering = verdicts.filter(isRecovering);
    expect(recovering).toHaveLength(hold / 2);
    const promised = recovering.map(({ t, at, reasons }) => t + (reasons[0].clearsAt - at) / 1000);
    expect(new Set(promised)).toEqual(new Set([lasted + hold]));
    expect(recovering.flatMap(({ culprits }) => culprits)).toEqual([]);
  });

  const peaks = (period) => ({ seconds: 1500, groups: [job((t) => (t >= 0 && t % period < 8 ? FULL_MIB : 0))] });

  test.each([50, 120])('peaks every %i s keep the light on from the second', async (period) => {
    const spans = litSpans(await verdictsOf(peaks(period)));
    expect(spans.length).toBeLessThanOrEqual(2);
    expect(spans.at(-1)[1]).toBeUndefined();
  });

  test.each([300, 600])('peaks every %i s cost a minute each', async (period) => {
    const spans = litSpans(await verdictsOf(peaks(period)));
    expect(spans.slice(0, 3)).toEqual([0, 1, 2].map((n) => [n * period, n * period + 68]));
  });

  test.each([
    ['a peak', 10, 60],
    ['long pressure', 600, 598],
  ])('a sleep adds nothing to the hold of %s', async (_, lasted, hold) => {
    const groups = [job(between(0, lasted, FULL_MIB))];
    const verdicts = await verdictsOf({ seconds: lasted + hold + 20, groups, sleepsAt: lasted });
    expect(litSpans(verdicts)).toEqual([[0, lasted + hold]]);
  });

  const rulesWith = (text, file = 'mine.conf') => {
    const folder = tempFolder();
    writeFileSync(join(folder, file), text);
    return folder;
  };
  const steady = (mib) => ({ seconds: 90, groups: [job(between(0, 100, mib))] });

  test.each([
    ['a red bar below the yellow one', 'ram.red = 60', 'RED'],
    [
      'a rule of the same name with a lower bar',
      'alarm: mac_pressure_ram\non: mac_pressure.ram\ncomponent: memory\nlookup: average -20s of used\nevery: 2s\nwarn: $this > 60',
      'YELLOW',
    ],
  ])('under %s, what lasts is not recovering', async (_, text, light) => {
    const last = (await verdictsOf(steady(20_000), rulesWith(text))).at(-1);
    expect([last.light, isRecovering(last), last.culprits.length > 0]).toEqual([light, false, true]);
  });

  test("a rule with a hold of its own is not given the shipped hold's time", async () => {
    const calm = '$mac_pressure_ram_calm_since';
    const warn = `($this > 85) OR (($status >= $WARNING) AND ((${calm} == 0) OR (($now - ${calm}) < 900)))`;
    const folder = rulesWith(`alarm: mac_pressure_ram\non: mac_pressure.ram\ncalc: $used\nevery: 1s\nwarn: ${warn}`);
    const { reasons } = (await verdictsOf({ seconds: 30, groups: [job(between(0, 6, FULL_MIB))] }, folder)).at(-1);
    expect(reasons.map(({ recovering, clearsAt }) => [recovering, clearsAt])).toEqual([[true, undefined]]);
  });

  test('the longest hold also bounds that of a peak', async () => {
    const verdicts = await verdictsOf(peaks(2000), rulesWith('hold.longest = 20'));
    expect(litSpans(verdicts)).toEqual([[0, 28]]);
  });

  test('a forecast whose red bar was moved far out shows the true time', async () => {
    const groups = [job((t) => 100 + 100 * Math.max(0, t))];
    const verdicts = await verdictsOf({ seconds: 40, groups }, rulesWith('memory_running_out.red_20s = 600'));
    expect(secondsLeft(verdicts.at(-1).reasons[0])).toBeLessThan(400);
  });

  test.each([
    ['fill memory again', 110, false],
    ['have stopped growing', 0, true],
  ])('when the largest build ends and the others %s', async (_, mibPerSecond, isCalm) => {
    const others = job((t) => (t < -200 ? 0 : 12_000 + mibPerSecond * Math.max(0, t)), { id: 'others', name: 'cc1' });
    const verdicts = await verdictsOf({ seconds: 96, groups: [job(between(-100, 20, 13_900)), others] });
    for (const { reasons, culprits } of verdicts.filter(({ t }) => t >= 70)) {
      expect(new Set(reasons.map(({ recovering = false }) => recovering))).toEqual(new Set([isCalm]));
      expect(culprits.length === 0).toBe(isCalm);
    }
  });

  test.each([
    [20_000, false],
    [9000, true],
  ])('a copied rule whose bar was lowered by hand, at %i MiB, is recovering: %s', async (mib, isCalm) => {
    const folder = tempFolder();
    const rule = (name, rest) => `alarm: mac_pressure_${name}\non: mac_pressure.ram\nevery: 1s\n${rest}\n`;
    const warn = '($this > 60) OR (($status >= $WARNING) AND (($now - $mac_pressure_ram_calm_since) < 900))';
    const calm = '($mac_pressure_ram >= 80) ? (0) : (($this > 0) ? ($this) : ($now))';
    const text = rule('ram', `component: memory\ncalc: $used\nwarn: ${warn}`) + rule('ram_calm_since', `calc: ${calm}`);
    writeFileSync(join(folder, 'memory.conf'), text);
    const verdicts = await verdictsOf(
      { seconds: 60, groups: [job((t) => (t < 0 ? 0 : t < 20 ? 20_000 : mib))] },
      folder,
    );
    expect([verdicts.at(-1).light, isRecovering(verdicts.at(-1))]).toEqual(['YELLOW', isCalm]);
  });

  test.each([
    ['for 90 s with plenty available', 90, 900, ['GREEN']],
    ['for 5 minutes with plenty available', 300, 900, ['GREEN', 'YELLOW']],
    ['for 90 s with little available', 90, 24_200, ['GREEN', 'YELLOW', 'RED']],
  ])('a stall %s', async (_, lasted, mib, lights) => {
    const verdicts = await verdictsOf({
      seconds: lasted + 30,
      ioStall: between(0, lasted, 0.85),
      // Many processes, so that their noise evens out.
      groups: [job(() => mib / 25, { count: 25, cpu: 0.02 })],
    });
    expect([...new Set(verdicts.map(({ light }) => light))]).toEqual(lights);
    expect(verdicts.at(-1).light).toBe('GREEN');
  });

  test.each([
    ['a burst after slow growth', (t) => 100 + 8 * (t + 240) + 1500 * Math.max(0, t), 1508],
    ['steady growth', (t) => 100 + 150 * Math.max(0, t), 150],
  ])('the time left in %s is the true one', async (_, mib, mibPerSecond) => {
    const verdicts = await verdictsOf({ seconds: 300, survives: false, groups: [job(mib)] });
    const forecasts = verdicts.flatMap(({ reasons, room }) =>
      reasons
        .filter(({ alert }) => alert === 'mac_pressure_memory_running_out')
        .map((reason) => [secondsLeft(reason), room.availableBytes / 2 ** 20 / mibPerSecond]),
    );
    expect(forecasts.length).toBeGreaterThan(2);
    for (const [said, truth] of forecasts) expect(Math.abs(said - truth)).toBeLessThan(3 + 0.5 * truth);
  });

  test.each([
    ['a model', 'model', '', false],
    ['any other program', 'other', '', true],
    ['a model, with the bar moved', 'model', 'growth.model_load = 0', true],
  ])('48 GiB taken in 48 s by %s', async (_, kind, moved, isRed) => {
    const folder = rulesWith(moved);
    const load = job((t) => 1024 * Math.min(48, t), { kind, name: 'serve' });
    const verdicts = await verdictsOf({ machine: linux(64, 12), seconds: 100, groups: [load] }, folder);
    const lights = verdicts.map(({ light }) => light);
    expect([lights.includes('RED'), lights.every((light) => light === 'GREEN')]).toEqual([isRed, !isRed]);
  });
});
