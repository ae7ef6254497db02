// `fixtures/release-0.1` holds what version 0.1.0 (commit 7a28ec0) left in a user's folder, after `install`, two
// episodes, a snooze and a session, with what its own `report` printed. Its folders lack their leading dots.
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { installedPath } from '../../src/store/installation.ts';
import { contextOf } from '../support/hook-call.ts';
import { installBox } from '../support/install-box.ts';
import { lit } from '../support/lit-verdicts.ts';
import { verdictWhen } from '../support/monitor.ts';

const released = (...parts) => installedPath('test/fixtures/release-0.1', ...parts);
const readReleased = (path) => readFileSync(released(path), 'utf8');
const jsonLines = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

const SETTINGS = { claude: '.claude/settings.json', codex: '.codex/hooks.json', gemini: '.gemini/settings.json' };

/** The user's folder once the package has been replaced, and before any command has run. */
function upgraded() {
  const box = installBox();
  for (const name of readdirSync(released('home'))) {
    cpSync(released('home', name), box.at(`.${name}`), { recursive: true });
  }
  for (const path of readdirSync(box.userHome, { recursive: true }).map((name) => box.at(name))) {
    if (!path.endsWith('.json') || !statSync(path).isFile()) continue;
    writeFileSync(path, readFileSync(path, 'utf8').replaceAll('/home/user', box.userHome));
  }
  mkdirSync(box.home.links);
  symlinkSync(process.execPath, join(box.home.links, 'node'));
  symlinkSync(installedPath(), join(box.home.links, 'installation'));
  return box;
}

/** Runs every line that the release registered for this event and this tool or source. Returns what they print. */
async function registeredHook(box, client, event, payload = {}) {
  const subject = payload.tool_name ?? payload.source ?? '';
  const lines = parse(box.read(SETTINGS[client]))
    .hooks[event].filter(({ matcher = '' }) => new RegExp(matcher).test(subject))
    .flatMap(({ hooks }) => hooks.map(({ command }) => command));
  const input = JSON.stringify({ session_id: 'new-session', hook_event_name: event, ...payload });
  const options = { input, env: { PATH: box.env.PATH, HOME: box.userHome }, extendEnv: false };
  const results = await Promise.all(lines.map((line) => execa('/bin/sh', ['-c', line], options)));
  return results.map(({ stdout }) => stdout).join('');
}

test.for([
  ['claude', 'UserPromptSubmit'],
  ['codex', 'UserPromptSubmit'],
  ['gemini', 'BeforeAgent'],
])('the hooks and the launcher that were registered for %s still warn', async ([client, event]) => {
  const box = upgraded();
  box.publish({});
  expect(await registeredHook(box, client, event)).toBe('');
  box.publish(lit('RED', { change: 2 }));
  expect(contextOf(await registeredHook(box, client, event))).toContain('The machine is RED');
  expect((await execa(join(box.home.bin, 'mac-pressure'), { env: box.env, reject: false })).exitCode).toBe(2);
});

test('the config loads without a fault, in its own spellings, and its guard still blocks', async () => {
  const box = upgraded();
  const { checks } = JSON.parse((await box.run(['doctor', '--json'])).stdout);
  expect(checks.filter(({ check }) => /^(config|rules)$/.test(check))).toMatchObject([
    { status: 'ok' },
    { status: 'ok' },
  ]);
  box.publish({});
  const answer = await registeredHook(box, 'claude', 'PreToolUse', { tool_name: 'Agent', tool_use_id: 't1' });
  expect(JSON.parse(answer).hookSpecificOutput.permissionDecision).toBe('deny');
});

test('the history gives the same report, and its segments the same trace', async () => {
  const box = upgraded();
  const report = await box.run(['report', '--since', '36500d', '--json']);
  const { to, unwatchedMs, ...expected } = JSON.parse(readReleased('report.json'));
  expect(JSON.parse(report.stdout)).toMatchObject(expected);
  const exported = await box.run(['report', '--export', 'latest']);
  expect(jsonLines(exported.stdout)).toEqual(jsonLines(readReleased('export.jsonl')));
});

test('an exported trace replays, and the copied rule file still moves its bar', async () => {
  const box = upgraded();
  const lastLight = async (rules) => {
    const { stdout } = await box.run(['replay', released('export.jsonl'), '--json', '--rules', rules]);
    return jsonLines(stdout).at(-1).light;
  };
  expect([await lastLight(box.home.rules), await lastLight(installedPath('health.d'))]).toEqual(['YELLOW', 'GREEN']);
});

test('the monitor starts on the saved state, obeys the copied rule and adds to the history', async () => {
  const box = upgraded();
  const monitor = box.start(['start', '--engine', 'builtin']);
  const verdict = await verdictWhen(box.home, ({ reasons }) =>
    reasons.some(({ alert }) => alert === 'mac_pressure_ram'),
  );
  expect(verdict.notices).toBeUndefined();
  monitor.kill();
  await monitor.exited;
  const { latestEpisodes } = JSON.parse((await box.run(['report', '--since', '36500d', '--json'])).stdout);
  const earlier = JSON.parse(readReleased('report.json')).latestEpisodes.map(({ id }) => id);
  expect(latestEpisodes.map(({ id }) => id)).toEqual(expect.arrayContaining(earlier));
});

test.for([
  ['resume', 'old-session'],
  ['startup', 'new-session'],
])('a saved thread is given back on %s', async ([source, session_id]) => {
  const box = upgraded();
  box.publish({});
  const answer = await registeredHook(box, 'claude', 'SessionStart', { source, session_id, cwd: '/work-in/shop' });
  expect(contextOf(answer)).toMatch(/Rename the basket to cart.*Renamed it in 3 files/s);
});

test.for([[[]], [['install', '--no-service']]])(
  'the receipts undo the installation exactly, after %j',
  async ([first]) => {
    const box = upgraded();
    if (first.length > 0) expect((await box.run(first)).exitCode).toBe(0);
    expect((await box.run(['uninstall', '--purge'])).exitCode).toBe(0);
    for (const client of ['claude', 'gemini']) {
      expect(box.read(SETTINGS[client])).toBe(readReleased(`before-install/${client}/settings.json`));
    }
    expect([existsSync(box.at(SETTINGS.codex)), existsSync(box.home.root)]).toEqual([false, false]);
  },
);
