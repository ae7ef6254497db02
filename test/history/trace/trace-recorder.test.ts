import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DAY_MS, HOUR_MS, MINUTE_MS, MiB } from '../../../src/core/units.ts';
import { historyFiles } from '../../../src/history/files.ts';
import { HistoryRecorder } from '../../../src/history/history-recorder.ts';
import { exportTrace } from '../../../src/history/report/export.ts';
import { buildReport } from '../../../src/history/report/report.ts';
import { decodeProcesses, encodeProcesses } from '../../../src/history/trace/process-delta.ts';
import { listSegments, segmentPath } from '../../../src/history/trace/segments.ts';
import { TraceRecorder } from '../../../src/history/trace/trace-recorder.ts';
import { lit } from '../../support/lit-verdicts.ts';
import { bytesUnder, sandbox } from '../../support/sandbox.ts';
import { START, tickAt } from '../../support/ticks.ts';

const GREEN = {};
const RED = lit('RED');

function tableAt(at, count) {
  return Array.from({ length: count }, (_, n) => {
    const memoryBytes = n % 3 === 0 ? Math.imul(at / 1000 + n, 2654435761) >>> 0 : MiB;
    return { pid: n + 1, ppid: 1, uid: 1000, startedAt: n, name: `p${n}`, cpuSeconds: n, memoryBytes, kind: 'other' };
  });
}

function recording({ processes = 4, maxBytes } = {}) {
  const { home } = sandbox();
  const store = historyFiles(home, 'live');
  store.segments.maxBytes = maxBytes ?? store.segments.maxBytes;
  const trace = new TraceRecorder(store.segments);
  const history = new HistoryRecorder(store, () => trace.segmentNumber);
  const seen = [];
  let at = START;
  const play = (ms, fields, from = at) => {
    for (at = from; at < from + ms; at += 30_000) {
      const tick = tickAt(at, fields, { processes: tableAt(at, processes), docker: null });
      if (processes < 100) seen.push(tick.snapshot);
      trace.onTick(tick);
      history.onTick(tick);
    }
  };
  const exported = (which = 'latest') => [...exportTrace(store, which).snapshots];
  const episodes = () => buildReport(home, 'live', 30 * DAY_MS, at).latestEpisodes;
  const lastPath = () => segmentPath(store.segments.path, listSegments(store.segments.path).at(-1));
  return { store, seen, play, exported, episodes, lastPath };
}

const spanOf = (snapshots) => [snapshots[0], snapshots.at(-1)].map(({ at }) => Math.round((at - START) / MINUTE_MS));

test('a table of processes comes back exactly from its changes', () => {
  const small = fc.nat(1);
  const process = fc.record(
    {
      pid: fc.nat(5),
      cpuSeconds: small,
      memoryBytes: small,
    },
    { noNullPrototype: true },
  );
  const field = fc.constantFrom(
    '',
    '',
    '',
    'ppid',
    'uid',
    'startedAt',
    'name',
    'identity',
    'kind',
    'tool',
    'owner',
    'ptys',
    'zombie',
  );
  const table = fc.array(fc.tuple(process, field).map(([base, name]) => (name ? { ...base, [name]: 1 } : base)));
  fc.assert(
    fc.property(table, table, (earlier, later) => {
      expect(decodeProcesses(JSON.parse(JSON.stringify(encodeProcesses(later, earlier))), earlier)).toEqual(later);
    }),
    { numRuns: 1000 },
  );
});

test('only what changed is stored', () => {
  const earlier = tableAt(START, 100);
  const later = earlier.with(10, { ...earlier[10], cpuSeconds: 99 }).toSpliced(50, 1);
  expect(encodeProcesses(later, earlier)).toEqual([
    [0, 10],
    [10, 99, MiB],
    [11, 39],
    [51, 49],
  ]);
});

test('an episode is exported exactly, with the 70 minutes before it, long after the trace has rolled on', () => {
  const { seen, play, exported } = recording();
  play(2 * HOUR_MS, GREEN);
  play(12 * MINUTE_MS, RED);
  play(3 * HOUR_MS, GREEN);
  const snapshots = exported();
  expect(spanOf(snapshots)).toEqual([50, 135]);
  expect(snapshots).toEqual(seen.filter(({ at }) => at >= snapshots[0].at && at <= snapshots.at(-1).at));
});

test('on a calm machine only the last minutes are held', () => {
  const { store, play, exported } = recording();
  expect(() => exported('recent')).toThrow('holds no trace yet');
  play(3 * HOUR_MS, GREEN);
  expect(listSegments(store.segments.path)).toHaveLength(16);
  expect(spanOf(exported('recent'))).toEqual([105, 180]);
  expect(() => exported()).toThrow('has not been lit yet');
  expect(() => exported('../x')).toThrow('there is no episode "../x"');
});

test('of a long episode, the hour after each rise is kept', () => {
  const { play, exported } = recording();
  play(4 * HOUR_MS, lit('YELLOW'));
  play(10 * MINUTE_MS, RED);
  play(2 * HOUR_MS, GREEN);
  const hasMinute = (minute) => exported().some(({ at }) => at === START + minute * MINUTE_MS);
  expect([0, 59, 100, 170, 249].map(hasMinute)).toEqual([true, true, false, true, true]);
});

test('with 5,000 processes the oldest goes, and the bound holds at every moment', () => {
  const { store, play, exported, episodes } = recording({ processes: 5000, maxBytes: 2 * MiB });
  for (let minute = 0; minute < 60; minute++) {
    play(MINUTE_MS, minute % 11 === 0 ? RED : GREEN);
    expect(bytesUnder(store.segments.path)).toBeLessThan(2 * MiB);
  }
  const [newest, oldest] = [episodes()[0], episodes().at(-1)];
  expect([newest.exportable, oldest.exportable]).toEqual([true, false]);
  expect(exported(newest.id).at(-1).processes).toHaveLength(5000);
  expect(() => exported(oldest.id)).toThrow('no longer held');
});

test('a torn write costs only its own snapshots', () => {
  const { seen, play, exported, lastPath } = recording();
  play(2 * MINUTE_MS, RED);
  const whole = readFileSync(lastPath());
  writeFileSync(lastPath(), whole.subarray(0, -40));
  expect(exported()).toEqual(seen.slice(0, -1));
  appendFileSync(lastPath(), Buffer.alloc(500, 0xff));
  expect(exported()).toEqual(seen.slice(0, -1));
});

test('after its folder is deleted, it begins a segment that can be read by itself', () => {
  const { store, seen, play, exported } = recording();
  play(MINUTE_MS, GREEN);
  rmSync(store.segments.path, { recursive: true });
  expect(() => play(1, GREEN)).toThrow('ENOENT');
  play(MINUTE_MS, GREEN);
  expect(exported('recent')).toEqual(seen.slice(-2));
});

test('when the clock was set back, each episode gets its own snapshots', () => {
  const { seen, play, exported, episodes } = recording();
  play(10 * MINUTE_MS, RED);
  const before = seen.splice(0);
  play(10 * MINUTE_MS, RED, START - MINUTE_MS);
  expect(episodes().map(({ id }) => exported(id))).toEqual([seen, before]);
});
