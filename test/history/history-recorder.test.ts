import { appendFileSync, copyFileSync, rmSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { DAY_MS, GiB, HOUR_MS, MINUTE_MS } from '../../src/core/units.ts';
import { beginEpisode, extendEpisode } from '../../src/history/episode.ts';
import { historyFiles } from '../../src/history/files.ts';
import { HistoryRecorder } from '../../src/history/history-recorder.ts';
import { buildReport } from '../../src/history/report/report.ts';
import { MAX_SESSION_LOG_BYTES } from '../../src/hooks/continuity.ts';
import { lit, reasonWith } from '../support/lit-verdicts.ts';
import { bytesUnder, sandbox } from '../support/sandbox.ts';
import { playPhases, START } from '../support/ticks.ts';

const GREEN = {};

function history() {
  const { home } = sandbox();
  const store = historyFiles(home, 'live');
  const open = () => {
    const recorder = new HistoryRecorder(store, () => 1);
    const play = (phases, from, everyMs = 10_000) => playPhases((tick) => recorder.onTick(tick), phases, from, everyMs);
    return { recorder, play };
  };
  /** One run of the monitor, with a last tick that ends the last phase. */
  const run = (phases, from = START) => {
    const { recorder, play } = open();
    const end = play(phases, from);
    play([[1, phases.at(-1)[1]]], end);
    recorder.close();
    return end;
  };
  const report = (now, periodMs = 30 * DAY_MS) => buildReport(home, 'live', periodMs, now);
  return { home, store, open, run, report };
}

const minutes = ({ lights }) => Object.values(lights).map(({ ms }) => ms / MINUTE_MS);

test('counts the time in each colour and of each alert', () => {
  const { run, report } = history();
  const swap = reasonWith({ light: 'RED', alert: 'mac_pressure_swap_in' });
  const end = run([
    [40 * MINUTE_MS, GREEN],
    [10 * MINUTE_MS, lit('YELLOW')],
    [5 * MINUTE_MS, { light: 'RED', reasons: [swap, reasonWith({ light: 'YELLOW' })] }],
    [15 * MINUTE_MS, lit('YELLOW', { culprits: [], reason: { recovering: true } })],
    [10 * MINUTE_MS, { light: 'UNKNOWN' }],
    [20 * MINUTE_MS, GREEN],
  ]);
  const result = report(end);
  expect(minutes(result)).toEqual([60, 25, 5, 10]);
  expect(result).toMatchObject({ from: START, watchedMs: 100 * MINUTE_MS, unwatchedMs: 0, episodeCount: 1 });
  expect(result.lights.YELLOW.share).toBe(0.25);
  expect(result.alerts).toEqual([
    {
      alert: 'mac_pressure_ram',
      litMs: 1_800_000,
      redMs: 0,
      recoveringMs: 900_000,
      raised: 1,
      share: 0.3,
      noise: null,
    },
    { alert: swap.alert, litMs: 300_000, redMs: 300_000, recoveringMs: 0, raised: 1, share: 0.05, noise: null },
  ]);
  expect(result.longestEpisodes[0]).toMatchObject({
    from: START + 40 * MINUTE_MS,
    to: START + 70 * MINUTE_MS,
    litMs: 30 * MINUTE_MS,
    light: 'RED',
    alerts: ['mac_pressure_ram', swap.alert],
  });
});

test('an episode names who was blamed longest, each at its largest', () => {
  const { run, report } = history();
  const blamed = (id, gib) => lit('RED', { culprit: { id, text: `${id} ${gib} GiB`, freesBytes: gib * GiB } });
  const passing = Array.from({ length: 20 }, (_, n) => [10_000, blamed(`p${n}`, 1)]);
  const end = run([[MINUTE_MS, blamed('a', 1)], ...passing, ...[2, 9, 3].map((gib) => [MINUTE_MS, blamed('b', gib)])]);
  expect(report(end).longestEpisodes[0].culprits.map(({ text }) => text)).toEqual(['b 9 GiB', 'a 1 GiB', 'p0 1 GiB']);
});

test('a light that returns within five minutes is the same episode', () => {
  const { run, report } = history();
  const red = [MINUTE_MS, lit('RED')];
  const end = run([red, [5 * MINUTE_MS, GREEN], red, [6 * MINUTE_MS, GREEN], red]);
  expect(report(end).longestEpisodes.map(({ litMs }) => litMs / MINUTE_MS)).toEqual([2, 1]);
  expect(report(end).latestEpisodes.map(({ litMs }) => litMs / MINUTE_MS)).toEqual([1, 2]);
});

test('time asleep or stopped is neither GREEN nor lit', () => {
  const { open, run, report } = history();
  const { play } = open();
  play([[MINUTE_MS + 1, lit('RED')]], START);
  play([[MINUTE_MS + 1, GREEN]], START + 8 * HOUR_MS);
  const result = report(run([[MINUTE_MS, GREEN]], START + 9 * HOUR_MS));
  expect(minutes(result)).toEqual([2, 0, 1, 0]);
  expect(result.unwatchedMs).toBe(9 * HOUR_MS - 2 * MINUTE_MS);
});

test('an episode goes on across a monitor that was killed', () => {
  const { open, run, report } = history();
  open().play([[MINUTE_MS + 1, lit('RED')]], START);
  const result = report(run([[MINUTE_MS, lit('RED')]], START + 2 * MINUTE_MS));
  expect(result.longestEpisodes).toMatchObject([{ from: START, litMs: 2 * MINUTE_MS }]);
});

test('a kill loses at most a minute of GREEN, and 10 s of any other light', () => {
  const savedMs = (verdict) => {
    const { open, report } = history();
    return report(open().play([[118_000, verdict]], START, 2000)).watchedMs;
  };
  expect([GREEN, lit('YELLOW'), { light: 'UNKNOWN' }].map(savedMs)).toEqual([60_000, 110_000, 110_000]);
});

test('a record that was logged just before a kill is not counted twice', () => {
  const { store, open, run, report } = history();
  const { play } = open();
  const next = play([[15 * MINUTE_MS, GREEN]], START);
  copyFileSync(store.current, `${store.current}.old`);
  play([[1, GREEN]], next);
  copyFileSync(`${store.current}.old`, store.current);
  expect(minutes(report(run([[MINUTE_MS, GREEN]], START + HOUR_MS)))).toEqual([16, 0, 0, 0]);
});

test('a torn write, or a line of nonsense, costs only itself', () => {
  const { store, run, report } = history();
  const day = [
    [10 * MINUTE_MS, lit('RED')],
    [20 * MINUTE_MS, GREEN],
  ];
  const end = run(day);
  const nonsense = `null\n{"v":1,"from":${START + 1},"to":${end},"ms":"x"}\n{"v":1,"from":17`;
  for (const { path } of [store.tallies, store.episodes]) appendFileSync(path, nonsense);
  writeFileSync(store.current, '{"v":1,"tal');
  const result = report(run(day, end + HOUR_MS));
  expect([minutes(result), result.episodeCount]).toEqual([[40, 0, 20, 0], 2]);
});

test('a clock set back loses nothing and counts nothing twice', () => {
  const { open, report } = history();
  const { play } = open();
  play([[10 * MINUTE_MS + 1, lit('RED')]], START);
  const result = report(play([[5 * MINUTE_MS + 1, lit('RED')]], START - DAY_MS));
  expect([minutes(result), result.episodeCount, result.unwatchedMs]).toEqual([[0, 0, 15, 0], 2, 0]);
});

test('what could not be written is written once the home works again', () => {
  const { home, open, report } = history();
  const { recorder, play } = open();
  writeFileSync(home.root, 'in the way');
  let failures = 0;
  const onTick = (tick) => {
    try {
      recorder.onTick(tick);
    } catch {
      failures++;
    }
  };
  const next = playPhases(
    onTick,
    [
      [HOUR_MS, lit('RED')],
      [HOUR_MS, GREEN],
    ],
    START,
    10_000,
  );
  rmSync(home.root);
  const result = report(play([[1, GREEN]], next));
  expect([failures > 0, minutes(result), result.episodeCount]).toEqual([true, [60, 0, 60, 0], 1]);
});

test('the period leaves out what came before it', () => {
  const { run, report } = history();
  const end = run([
    [30 * MINUTE_MS, lit('RED')],
    [30 * MINUTE_MS, GREEN],
  ]);
  expect(minutes(report(end, 35 * MINUTE_MS))).toEqual([30, 0, 5, 0]);
  expect(report(end, 20 * MINUTE_MS)).toMatchObject({ episodeCount: 0, alerts: [], from: end - 20 * MINUTE_MS });
});

test('a light that flaps takes so little room that a month of it fits', () => {
  const { home, store, run, report } = history();
  const end = run(
    Array.from({ length: 360 }, () => [
      [10_000, lit('YELLOW')],
      [10_000, GREEN],
    ]).flat(),
  );
  expect(report(end).alerts[0]).toMatchObject({ raised: 360, share: 0.5, noise: 'raised-too-often' });
  expect(bytesUnder(home.history) * 12 * 30).toBeLessThan(store.tallies.maxBytes / 2);
});

test('all the bounds together, with the logs of events and of sessions, are under 50 MB', () => {
  const { home } = history();
  const parts = ['live', 'trace'].flatMap((source) => Object.values(historyFiles(home, source)));
  expect(parts.reduce((total, part) => total + (part.maxBytes ?? 0), 4 * 2 ** 20 + MAX_SESSION_LOG_BYTES)).toBeLessThan(
    48e6,
  );
});

test("a culprit's long text is stored without half a character", () => {
  const episode = beginEpisode(START, 1);
  const culprit = { id: 'a', text: `a${'𠮷'.repeat(150)}`, fix: { action: 'kill' } };
  extendEpisode(episode, { reasons: [], culprits: [culprit] }, START, 0);
  expect(episode.culprits[0].text).toBe(`a${'𠮷'.repeat(99)}…`);
});
