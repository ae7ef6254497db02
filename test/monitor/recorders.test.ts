import { existsSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { PretendMachine } from '../../src/cli/views/demo/machine.ts';
import { DAY_MS, MINUTE_MS, MiB } from '../../src/core/units.ts';
import { historyFiles } from '../../src/history/files.ts';
import { exportTrace } from '../../src/history/report/export.ts';
import { buildReport } from '../../src/history/report/report.ts';
import { createLog } from '../../src/monitor/log.ts';
import { createRecorders } from '../../src/monitor/recorders.ts';
import { replaySnapshots } from '../../src/monitor/replay.ts';
import { loadOverShipped } from '../../src/rules/parser/load.ts';
import { configSchema } from '../../src/store/config/schema.ts';
import { tryReadText } from '../../src/store/files.ts';
import { announceWatcher, readStatus } from '../../src/store/light/status.ts';
import { sandbox } from '../support/sandbox.ts';
import { standInNotifier } from '../support/stand-in-notifier.ts';
import { START } from '../support/ticks.ts';
import { until } from '../support/until.ts';

const SHIPPED = loadOverShipped();

/** The demo's machine through the real pipeline, into the real recorders. */
function monitor({ notify = { enabled: false }, source = 'live', home = sandbox().home } = {}) {
  const config = configSchema.parse({ notify });
  const recorders = createRecorders(home, source, () => config, createLog(home));
  onTestFinished(() => recorders.close());
  const machine = new PretendMachine(START);
  const ticks = replaySnapshots(machine.snapshots(), SHIPPED);
  const verdicts = [];
  const play = async (ms) => {
    for (let elapsed = 0; elapsed < ms; elapsed += 2000) {
      const { value: tick } = await ticks.next();
      verdicts.push(tick.verdict);
      recorders.onTick({ ...tick, verdict: { ...tick.verdict, source } });
    }
    return verdicts.at(-1).at;
  };
  const leak = () => {
    machine.startTests();
    machine.abandonTests();
    return play(170_000);
  };
  return { home, recorders, machine, verdicts, play, leak };
}

test('replay judges an exported episode as the monitor did', async () => {
  const { home, recorders, machine, verdicts, play, leak } = monitor();
  await play(80 * MINUTE_MS);
  await leak();
  machine.end(verdicts.at(-1).culprits[0].processes.map(({ pid }) => pid));
  await play(MINUTE_MS);
  recorders.close();
  const replayed = [];
  for await (const { verdict } of replaySnapshots(
    exportTrace(historyFiles(home, 'live'), 'latest').snapshots,
    SHIPPED,
  )) {
    replayed.push(verdict);
  }
  const litOf = (all) =>
    all.filter(({ light }) => light !== 'GREEN').map(({ at, light, culprits }) => [at, light, culprits[0]?.text]);
  expect(replayed[0].at).toBeGreaterThan(verdicts[0].at);
  expect(new Set(litOf(verdicts).map(([, light]) => light))).toEqual(new Set(['YELLOW', 'RED']));
  expect(litOf(replayed)).toEqual(litOf(verdicts));
});

test('on GREEN the status is written every 24 s, and at every tick only while someone watches', async () => {
  const { home, machine, play } = monitor();
  machine.startTests();
  const stepAt = await play(6 * MINUTE_MS + 2000);
  const status = readStatus(home, await play(2000));
  expect(status.at).toBe(stepAt);
  expect(status.charts['mac_pressure.ram'].used).toEqual([36.65]);
  expect(status.sessions.map(({ project, bytes, branches }) => [project, bytes / MiB, branches])).toEqual([
    ['shop', 830, [{ label: 'vitest', count: 4, bytes: 480 * MiB }]],
    ['blog', 450, []],
  ]);
  announceWatcher(home);
  utimesSync(join(home.state, 'watched'), stepAt / 1000, stepAt / 1000);
  const watchedAt = await play(2000);
  expect(readStatus(home, watchedAt).at).toBe(watchedAt);
  expect(readStatus(home, watchedAt).charts['mac_pressure.ram'].used).toEqual(Array(30).fill(36.65));
  const laterAt = await play(8000);
  expect(readStatus(home, laterAt).at).toBe(laterAt - 4000);
  expect(readStatus(home, await play(18_000)).at).toBe(laterAt - 4000);
  expect(readStatus(home, await play(2000)).at).toBe(laterAt + 20_000);
  expect(readStatus(home, laterAt + MINUTE_MS)).toBeUndefined();
});

test("a played trace stays out of the machine's figures, and does not swallow its RED", async () => {
  const notifier = standInNotifier();
  const played = monitor({ notify: { command: [notifier.path] }, source: 'trace' });
  const now = await played.leak();
  expect(buildReport(played.home, 'live', DAY_MS, now).watchedMs).toBe(0);
  expect(buildReport(played.home, 'trace', DAY_MS, now).episodeCount).toBe(1);
  await monitor({ notify: { command: [notifier.path] }, home: played.home }).leak();
  await until('both messages', () => notifier.calls().length === 2);
  expect(notifier.titles().sort()).toEqual(['mac-pressure: RED (memory)', 'mac-pressure: RED (memory) [trace]']);
});

test('a home that cannot be written stops nothing, the notification included', async () => {
  const notifier = standInNotifier();
  const { home, play, leak } = monitor({ notify: { command: [notifier.path] } });
  writeFileSync(home.root, 'in the way');
  await leak();
  await until('the message', () => notifier.calls().length === 1);
  rmSync(home.root);
  const now = await play(10_000);
  expect(buildReport(home, 'live', DAY_MS, now).longestEpisodes).toMatchObject([{ light: 'RED' }]);
});

test('a deleted home is made again', async () => {
  const { home, play } = monitor();
  await play(MINUTE_MS);
  rmSync(home.root, { recursive: true });
  const now = await play(MINUTE_MS);
  expect([readStatus(home, now).source, existsSync(historyFiles(home, 'live').current)]).toEqual(['live', true]);
  expect(readFileSync(home.monitorLog, 'utf8').match(/Could not record/g)).toHaveLength(1);
});

test('a missing notifier is named in the log', async () => {
  const { home, leak } = monitor({ notify: { command: ['/no/such/notifier'] } });
  await leak();
  expect(await until('the log', () => tryReadText(home.monitorLog))).toContain(
    'Could not notify: notify.command is missing',
  );
});
