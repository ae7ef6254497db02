import { join } from 'node:path';
import { expect, test } from 'vitest';
import { painter } from '../../../src/cli/views/paint.ts';
import { formatReport } from '../../../src/cli/views/report.ts';
import { DAY_MS, HOUR_MS } from '../../../src/core/units.ts';
import { historyFiles } from '../../../src/history/files.ts';
import { buildReport, defaultSource } from '../../../src/history/report/report.ts';
import { totalsOf } from '../../../src/history/report/totals.ts';
import { emptyTally } from '../../../src/history/tally.ts';
import { logEvent } from '../../../src/store/event-log.ts';
import { writeAtomically } from '../../../src/store/files.ts';
import { writeMonthOfHistory } from '../../support/month-of-history.ts';
import { bytesUnder, sandbox } from '../../support/sandbox.ts';
import { START } from '../../support/ticks.ts';

const reportOf = (home, source = 'live', now = Date.now()) => buildReport(home, source, 30 * DAY_MS, now);
const textOf = (home, ...rest) => formatReport(reportOf(home, ...rest), home, painter(false));

test.each([
  [100, 10, 1, 'lit-too-long'],
  [100, 9.9, 1, null],
  [2, 1.9, 1, null],
  [2, 2, 1, 'lit-too-long'],
  [48, 1, 20, 'raised-too-often'],
  [48, 1, 19, null],
  [1, 0.1, 9, null],
])('watched %d h, lit %d h, raised %d times: %s', (watchedHours, litHours, raised, noise) => {
  const tally = emptyTally(START);
  tally.ms.GREEN = watchedHours * HOUR_MS;
  tally.alerts.push({ alert: 'a', litMs: litHours * HOUR_MS, redMs: 0, recoveringMs: 0, raised });
  expect(totalsOf([tally], START, { events: [], resourceOf: () => 'cpu' }).alerts[0].noise).toBe(noise);
});

test('a bad month is summed up, and what went RED is no noise', () => {
  const { home } = sandbox();
  writeMonthOfHistory(home, START);
  const report = reportOf(home, 'live', START);
  expect(report).toMatchObject({
    watchedMs: 30 * DAY_MS,
    episodeCount: 5760,
    lights: { GREEN: { share: 0.7333 }, YELLOW: { share: 0.24 }, RED: { share: 0.02667 } },
    eventCounts: { kill: 576 },
    warnings: { given: 5760, sessionsWarned: 50, heavyAfter: 1440, sessionsHeavyAfter: 25 },
  });
  expect(bytesUnder(home.history)).toBeLessThan(10e6);
  expect(report.alerts.map(({ noise }) => noise)).toEqual([null, null, null]);
});

test('in a month of warnings that nothing followed, the noise comes with steps', () => {
  const { home } = sandbox();
  writeMonthOfHistory(home, START, { isHarmless: true });
  const text = textOf(home, 'live', START);
  expect(text).toContain('mac_pressure_ram was lit 26.7% of the time.');
  expect(text).toContain('mac_pressure_cpu was raised 1920 times in 30 days.');
  expect(text).toContain('mac-pressure threshold ram.yellow VALUE');
  expect(text).toContain('mac-pressure replay noise.jsonl');
  expect(text).toContain('25 sessions started heavy work after a warning, 1440 times in all.');
});

test("kills and refusals are counted, their text stays text, and a trace's warnings are kept apart", () => {
  const { home } = sandbox();
  logEvent(home, 'kill', 'killed \x1b[2Jx');
  logEvent(home, 'spawn-refused', 'no room');
  logEvent(home, 'spawn-refused', 'no room');
  logEvent(home, 'warned', 'warned', { source: 'trace', session: 'a' });
  expect(textOf(home)).toContain('1 kill, 2 refused spawns.');
  expect(textOf(home)).toContain('killed  [2Jx');
  expect(textOf(home)).toContain('No session was warned.');
  expect(reportOf(home, 'trace').eventCounts).toEqual({ warned: 1 });
});

test('with no history it says how to get some', () => {
  expect(textOf(sandbox().home)).toBe(
    'No history in this period. It is recorded while the monitor runs: mac-pressure start',
  );
});

test('played traces are the default only until the machine has a record of its own', () => {
  const { home } = sandbox();
  expect(defaultSource(home)).toBe('live');
  writeAtomically(historyFiles(home, 'trace').current, '');
  expect(defaultSource(home)).toBe('trace');
  writeAtomically(historyFiles(home, 'live').current, '');
  expect(defaultSource(home)).toBe('live');
});

test("a broken rule file does not make a lack of memory the CPU's doing", () => {
  const { home } = sandbox();
  const tally = { ...emptyTally(START), to: START + 3 * HOUR_MS };
  tally.ms.YELLOW = 3 * HOUR_MS;
  tally.alerts.push({ alert: 'mac_pressure_cpu', litMs: 3 * HOUR_MS, redMs: 0, recoveringMs: 0, raised: 1 });
  writeAtomically(historyFiles(home, 'live').tallies.path, `${JSON.stringify(tally)}\n`);
  writeAtomically(home.eventLog, `${JSON.stringify({ at: START + HOUR_MS, type: 'oom-kill', text: 'killed' })}\n`);
  writeAtomically(join(home.rules, 'mine.conf'), 'nonsense');
  expect(reportOf(home, 'live', tally.to)).toMatchObject({
    eventCounts: { 'oom-kill': 1 },
    alerts: [{ noise: 'lit-too-long' }],
  });
});
