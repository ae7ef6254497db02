import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readStatus } from '../../src/store/light/status.ts';
import { lit } from '../support/lit-verdicts.ts';
import { memoryAt, ruleFor, startMonitor, useOnlyRules, verdictWhen, writeTrace } from '../support/monitor.ts';
import { writeMonthOfHistory } from '../support/month-of-history.ts';
import { sandbox } from '../support/sandbox.ts';
import { until } from '../support/until.ts';

const reportOf = async (box, ...args) => JSON.parse((await box.run(['report', '--json', ...args])).stdout);

async function lightsOf(box, trace, ...args) {
  const { stdout } = await box.run(['replay', '-', '--json', ...args], { input: trace });
  return [...new Set(stdout.split('\n').map((line) => JSON.parse(line).light))];
}

test('a played episode is reported apart, exported, and judged again under another threshold', async () => {
  const box = sandbox();
  box.writeConfig('notify: { enabled: false }');
  const path = writeTrace(
    box,
    [60, 60, 90].map((percent, n) => [2 * n, { memory: memoryAt(percent) }]),
  );
  const played = box.start(['start', '--engine', 'builtin', '--trace', path]);
  const { at } = await verdictWhen(box.home, 'YELLOW');
  await until('time in YELLOW', () => readStatus(box.home)?.at > at);
  played.kill();
  await played.exited;

  const { alerts, longestEpisodes, source } = await reportOf(box);
  expect([source, alerts[0].alert, longestEpisodes.length]).toEqual(['trace', 'mac_pressure_ram', 1]);
  expect((await box.run(['report'])).stdout).toMatch(/^Played traces, not this machine.*YELLOW +\d+\.\d%/s);

  const exported = await box.run(['report', '--trace', '--export', longestEpisodes[0].id]);
  expect(exported.stderr).toMatch(/^Exported \d+ snapshots/);
  expect(await lightsOf(box, exported.stdout)).toEqual(['GREEN', 'YELLOW']);
  const trial = join(box.userHome, 'try');
  mkdirSync(trial);
  writeFileSync(join(trial, 'bars.conf'), 'ram.yellow = 93');
  expect(await lightsOf(box, exported.stdout, '--rules', trial)).toEqual(['GREEN']);

  await startMonitor(box, 'GREEN');
  const live = await until('live history', async () =>
    [await reportOf(box)].find((report) => report.source === 'live'),
  );
  expect([live.episodeCount, live.alerts]).toEqual([0, []]);
  expect((await reportOf(box, '--trace')).episodeCount).toBe(1);
});

test("a running monitor's episode is reported with its culprit, and exported while it lasts", async () => {
  const box = sandbox();
  box.writeConfig('notify: { enabled: false }');
  // A disk alert always has a culprit, if only the disk. One of memory has none on a machine with room.
  useOnlyRules(box.home.rules, ruleFor('RED').replace('component: memory', 'component: disk'));
  box.start(['start', '--engine', 'builtin']);
  const [episode] = await until('an episode', async () =>
    [(await reportOf(box)).latestEpisodes].find((all) => all[0]?.culprits[0]),
  );
  expect(episode).toMatchObject({ light: 'RED', alerts: ['mac_pressure_test'], exportable: true });
  expect(await lightsOf(box, (await box.run(['report', '--export'])).stdout)).toContain('RED');
});

test('it counts the sessions that started heavy work after a warning', async () => {
  const box = sandbox();
  box.publish({ ...lit('RED'), expiresAt: Date.now() + 100_000 });
  for (const [session, command] of [
    ['heedless', 'npm test'],
    ['careful', 'git status'],
  ]) {
    const input = JSON.stringify({ session_id: session, tool_name: 'Bash', tool_input: { command } });
    for (const event of ['UserPromptSubmit', 'PreToolUse']) {
      await box.run(['hook', '--client', 'claude', '--event', event], { input });
    }
  }
  expect((await reportOf(box)).warnings).toEqual({ given: 2, sessionsWarned: 2, heavyAfter: 1, sessionsHeavyAfter: 1 });
});

test('--since narrows a month of history', async () => {
  const box = sandbox();
  writeMonthOfHistory(box.home, Date.now(), { isHarmless: true });
  expect((await box.run(['report'])).stdout).toContain('mac_pressure_ram was lit 26.7% of the time');
  expect((await reportOf(box, '--since', '1d')).episodeCount).toBeCloseTo(192, -1);
});

test.each([
  [[], 0, 'No history in this period'],
  [['--since', 'monday'], 64, 'Use a duration such as'],
  [['--export', '--json'], 64, 'cannot be used with'],
  [['--export'], 65, 'has not been lit yet'],
  [['--export', 'zzz'], 65, 'there is no episode "zzz"'],
])('with no history, report %j exits %d', async (args, exitCode, text) => {
  const result = await sandbox().run(['report', ...args], { all: true });
  expect([result.exitCode, result.all]).toEqual([exitCode, expect.stringContaining(text)]);
});
