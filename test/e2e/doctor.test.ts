import { rmSync, symlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { installedPath } from '../../src/store/installation.ts';
import { installBox, treeOf } from '../support/install-box.ts';
import { needsProgram } from '../support/needs.ts';
import { needsClient, TRUST_CODEX } from '../support/real-client/run-client.ts';
import { BIN } from '../support/sandbox.ts';

const SETTINGS = '.claude/settings.json';
const LASTING = { expiresAt: Date.now() + 3_600_000 };
const byCheck = ({ stdout }) => Object.fromEntries(JSON.parse(stdout).checks.map((found) => [found.check, found]));
const failure = (words) => ({ status: 'fail', mend: expect.stringContaining(words) });

async function installed(...clients) {
  const box = installBox({ working: ['systemctl'] });
  symlinkSync(BIN, join(box.tools, 'mac-pressure'));
  box.publish(LASTING);
  await box.run(['install', ...clients.flatMap((client) => ['--client', client])]);
  const amend = (path, fields) => box.write(path, JSON.stringify({ ...JSON.parse(box.read(path)), ...fields }));
  return { ...box, amend, doctor: async () => byCheck(await box.run(['doctor', '--json'])) };
}

/** A real client may try the network, so it gets none. */
function offline(context, box) {
  const unshare = [needsProgram(context, 'unshare'), process.getuid() === 0 ? '-n' : '-rn'];
  return (argv, options = {}) => execa(unshare[0], [unshare[1], ...argv], { env: box.env, reject: false, ...options });
}

test('a whole chain passes, and the real verdict is left alone', async () => {
  const box = await installed('claude', 'gemini');
  const published = treeOf(box.home.published);
  const { stdout, exitCode } = await box.run(['doctor']);

  for (const check of ['probe.memory', 'rules', 'service.monitor', 'verdict', 'path', 'claude.hooks', 'gemini.hooks']) {
    expect(stdout).toMatch(new RegExp(`^ok +${check} `, 'm'));
  }
  expect(stdout).toMatch(/^warn +engine .*\n +Mend: .*netdata/m);
  expect(exitCode).toBe(0);
  expect(treeOf(box.home.published)).toEqual(published);
});

test('each broken link is named, with its mend', async () => {
  const box = await installed('claude', 'gemini');
  box.writeConfig('gaurd: {}');
  box.write('.mac-pressure/health.d/mine.conf', 'template: x\n  wran: 1\n');
  box.publish({ at: 1000, expiresAt: 2000 });
  rmSync(join(box.tools, 'systemctl.mac-pressure-monitor.service'));
  rmSync(join(box.tools, 'mac-pressure'));
  box.amend(SETTINGS, { disableAllHooks: true });
  box.amend('.gemini/settings.json', { hooksConfig: { enabled: false } });
  const run = await box.run(['doctor', '--json']);

  expect(run.exitCode).toBe(69);
  expect(byCheck(run)).toMatchObject({
    config: { status: 'fail', detail: expect.stringContaining('config.yaml:1: gaurd') },
    rules: { status: 'fail', detail: expect.stringContaining('mine.conf:2') },
    'service.monitor': failure('mac-pressure install'),
    verdict: failure('mac-pressure install'),
    path: { status: 'warn', mend: expect.stringContaining('export PATH=') },
    'claude.enabled': failure('remove disableAllHooks'),
    'gemini.enabled': failure('remove hooksConfig.enabled'),
  });
});

test('a hook that is registered but silent fails, and so does one that is missing', async () => {
  const box = await installed('claude', 'gemini');
  box.write('.mac-pressure/bin/mac-pressure-hook', '#!/bin/sh\nexit 1\n', 0o755);
  box.write('.gemini/settings.json', '{}');
  expect(await box.doctor()).toMatchObject({
    launcher: { status: 'warn' },
    'claude.hooks': { ...failure('install --client claude'), detail: 'the hook does not answer' },
    'gemini.hooks': failure('install --client gemini'),
  });
});

test('the plugin counts as registered, and together with the settings it is one too many', async (context) => {
  const claude = needsClient(context, 'claude');
  const box = await installed('claude');
  const run = offline(context, box);
  await run([claude, 'plugin', 'marketplace', 'add', installedPath()], { reject: true });
  await run([claude, 'plugin', 'install', 'mac-pressure@mac-pressure'], { reject: true });
  expect((await box.doctor())['claude.hooks']).toMatchObject({ status: 'warn', mend: 'mac-pressure install' });

  await box.run(['install']);
  expect((await box.doctor())['claude.hooks']).toMatchObject({ status: 'ok', detail: "the plugin's hook answers" });
});

test("Codex's trust step is seen before and after it is taken", async (context) => {
  const codex = needsClient(context, 'codex');
  const box = await installed('codex');
  symlinkSync(codex, join(box.tools, 'codex'));
  const run = offline(context, box);
  const trust = async () => byCheck(await run([BIN, 'doctor', '--json']))['codex.trust'];
  expect(await trust()).toMatchObject(failure('type /hooks'));

  const trusted = `${(await run([process.execPath, TRUST_CODEX, codex])).stdout}\n`;
  box.write('.codex/config.toml', trusted);
  expect(await trust()).toMatchObject({ status: 'ok' });

  box.write('.codex/config.toml', `${trusted}enabled = false\n`);
  expect(await trust()).toMatchObject(failure('switch ours on'));
  box.write('.codex/config.toml', `${trusted}[features]\nhooks = false\n`);
  expect(await trust()).toMatchObject(failure('hooks = false'));
});

test('the bundle holds no secret, path or name', async () => {
  const box = await installed('claude');
  box.amend(SETTINGS, { env: { KEY: 's3cret' } });
  box.publish({ ...LASTING, hostname: hostname(), notices: ['s3cret'] });
  for (const config of ['notify: { command: [curl, s3cret] }', 'guard: { mode: s3cret }']) {
    box.writeConfig(config);
    const { stdout } = await box.run(['doctor', '--bundle'], { env: { API_KEY: 's3cret' } });
    expect(JSON.parse(stdout)).toMatchObject({ system: { node: process.version }, verdict: { light: 'GREEN' } });
    for (const secret of ['s3cret', box.userHome, `"${hostname()}"`]) expect(stdout).not.toContain(secret);
  }
});

test('protect is off, or on and working, or says what keeps it from working', async () => {
  const box = await installed('claude', 'gemini');
  expect((await box.doctor()).protect).toMatchObject({ status: 'ok', detail: expect.stringMatching(/^off/) });
  box.write('.mac-pressure/protect', '');
  expect(await box.doctor()).toMatchObject({ protect: failure('restart'), 'gemini.hold': { status: 'ok' } });

  box.publish({ ...LASTING, protect: { paused: [] } });
  const gemini = '.gemini/settings.json';
  box.write(gemini, box.read(gemini).replace(/"timeout": \d+/g, '"timeout": 10000'));
  expect(await box.doctor()).toMatchObject({
    protect: { status: 'ok', detail: expect.stringMatching(/^on/) },
    'claude.hold': { status: 'ok' },
    'gemini.hold': failure('install --client gemini'),
  });
});
