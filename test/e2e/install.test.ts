import { existsSync, lstatSync, mkdirSync, readdirSync, readlinkSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openProgress } from '../../src/admission/batch/progress.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { installedPath } from '../../src/store/installation.ts';
import { AWKWARD_NAME, installBox, treeOf } from '../support/install-box.ts';
import { ENGINES, needsEngine, startMonitor } from '../support/monitor.ts';
import { sandbox } from '../support/sandbox.ts';
import { LINES, writeTranscript } from '../support/transcripts.ts';

const HOOKS_ONLY = ['install', '--no-service'];
const CLAUDE_ONLY = [...HOOKS_ONLY, '--client', 'claude'];
const SETTINGS = '.claude/settings.json';
const THEIRS = '{\r\n\t// mine\r\n\t"hooks": { "Stop": [{ "hooks": [{ "command": "say done" }] }] },\r\n\t"a": 1\r\n}';
const LIT = { light: 'RED', reasons: [{ alert: 'a', resource: 'memory', light: 'RED', text: 'RAM is full' }] };

test('finds clients by their folder or their program, and ends with the light and the steps left', async () => {
  const box = installBox();
  mkdirSync(box.at('.gemini'));
  symlinkSync('/bin/sh', join(box.tools, 'codex'));
  const { stdout, exitCode } = await box.run(HOOKS_ONLY);

  expect(exitCode).toBe(0);
  expect(box.read('.gemini/settings.json')).toContain('--client gemini --event BeforeAgent');
  expect(box.read('.codex/hooks.json')).toContain('--client codex --event UserPromptSubmit');
  for (const step of ['UNKNOWN', 'type /hooks', 'mac-pressure start', 'export PATH=', 'stands in for Netdata']) {
    expect(stdout).toContain(step);
  }
  expect(statSync(box.home.root).mode & 0o777).toBe(0o700);
});

test('ends by offering protect, until that is on, and never switches it on', async () => {
  const box = installBox();
  expect((await box.run(CLAUDE_ONLY)).stdout).toMatch(/mac-pressure protect on$/);
  expect(existsSync(box.home.protectOn)).toBe(false);
  writeAtomically(box.home.protectOn, '');
  expect((await box.run(CLAUDE_ONLY)).stdout).not.toContain('protect on');
});

test('a dry run shows the changes, a second run makes none, and uninstall gives back every byte', async () => {
  const box = installBox();
  box.write('dotfiles/gemini.json', THEIRS, 0o640);
  mkdirSync(box.at('.gemini'));
  symlinkSync('../dotfiles/gemini.json', box.at('.gemini/settings.json'));
  const install = [...CLAUDE_ONLY, '--client', 'gemini', '--statusline'];
  const before = treeOf(box.userHome);

  expect((await box.run([...install, '--dry-run'])).stdout).toMatch(/Would register with Gemini.*\n +\+ SessionStart/);
  expect(treeOf(box.userHome)).toEqual(before);

  await box.run(install);
  const installed = treeOf(box.userHome);
  expect(lstatSync(box.at('.gemini/settings.json')).isSymbolicLink()).toBe(true);
  expect(installed.dotfiles['gemini.json']).toMatch(/^100640 .*\/\/ mine.*say done.*mac-pressure-hook/s);
  expect(JSON.parse(box.read(SETTINGS)).statusLine.command).toContain('mac-pressure statusline');

  expect((await box.run(install)).stdout).toContain('Nothing to change.');
  await box.run(['uninstall', '--dry-run']);
  expect(treeOf(box.userHome)).toEqual(installed);

  expect((await box.run(['uninstall'])).exitCode).toBe(0);
  expect(treeOf(box.userHome)).toEqual(before);
});

test('one file that does not parse stops the whole install, and is named', async () => {
  const box = installBox();
  box.write(SETTINGS, '{}');
  box.write('.gemini/settings.json', '{\n  "a": 1\n  "b": 2\n}');
  const before = treeOf(box.userHome);
  const { stderr, exitCode } = await box.run(['install', '--continuity']);

  expect(exitCode).toBe(65);
  expect(stderr).toContain('.gemini/settings.json:3:3: comma expected');
  expect(treeOf(box.userHome)).toEqual(before);
});

test("a status line is set only on request, and never over the user's", async () => {
  const box = installBox();
  await box.run(CLAUDE_ONLY);
  expect(JSON.parse(box.read(SETTINGS)).statusLine).toBeUndefined();

  const theirs = '{"statusLine":{"type":"command","command":"mine; mac-pressure statusline"}}';
  box.write(SETTINGS, theirs);
  expect((await box.run([...CLAUDE_ONLY, '--statusline'])).stdout).toContain('Your own status line was kept');
  await box.run(['uninstall']);
  expect(box.read(SETTINGS)).toBe(theirs);
});

test('with our plugin enabled, the settings get no second set of hooks', async () => {
  const box = installBox();
  await box.run(CLAUDE_ONLY);
  const enabledPlugins = { 'mac-pressure@mac-pressure': true };
  box.write(SETTINGS, JSON.stringify({ ...JSON.parse(box.read(SETTINGS)), enabledPlugins }));
  await box.run(CLAUDE_ONLY);
  expect(JSON.parse(box.read(SETTINGS))).toEqual({ enabledPlugins });
});

test('uninstall finds a settings folder that only the installing shell knew', async () => {
  const box = installBox();
  await box.run(CLAUDE_ONLY, { env: { CLAUDE_CONFIG_DIR: box.at('work') } });
  expect(box.read('work/settings.json')).toContain('mac-pressure-hook');
  await box.run(['uninstall']);
  expect(treeOf(box.userHome)).toEqual({});
});

test('says so when a client cannot read the file that we kept', async () => {
  const box = installBox();
  for (const file of [SETTINGS, '.gemini/settings.json']) box.write(file, '// mine\n{}');
  box.write('.codex/hooks.json', '\uFEFF{}');
  const { stdout } = await box.run(HOOKS_ONLY);
  expect(stdout.replaceAll(box.userHome, '~').match(/\w+ cannot read .*/g)).toEqual([
    'Code cannot read ~/.claude/settings.json until you remove the comments.',
    'Codex cannot read ~/.codex/hooks.json until you remove the byte order mark.',
  ]);
});

test('--continuity switches it on and keeps the comments', async () => {
  const box = installBox();
  box.writeConfig('# mine\ncontinuity:\n  enabled: false # for now\n');
  await box.run([...HOOKS_ONLY, '--continuity']);
  expect(box.read('.mac-pressure/config.yaml')).toBe('# mine\ncontinuity:\n  enabled: true # for now\n');
});

describe('the registered command', () => {
  test('works from a home with any name, and is harmless once our files are deleted', async () => {
    const box = installBox({ homeName: AWKWARD_NAME });
    await box.run(CLAUDE_ONLY);
    box.publish(LIT);
    expect((await box.prompt()).stdout).toContain('RAM is full');

    rmSync(box.home.root, { recursive: true });
    expect(await box.prompt()).toMatchObject({ exitCode: 0, stdout: '', stderr: '' });
    await box.run(['uninstall']);
    expect(JSON.parse(box.read(SETTINGS))).toEqual({});
  });

  test('finds Node and the package again after an upgrade has moved both', async () => {
    const box = installBox();
    await box.run(CLAUDE_ONLY);
    const settings = box.read(SETTINGS);
    for (const link of ['node', 'installation']) {
      rmSync(join(box.home.root, 'links', link));
      symlinkSync(box.at('removed', link), join(box.home.root, 'links', link));
    }
    box.write('old/bin/node', '#!/bin/sh\nexit 1\n', 0o755);
    const moved = box.at('new/lib/node_modules/mac-pressure');
    for (const folder of [dirname(moved), box.at('new/bin')]) mkdirSync(folder, { recursive: true });
    symlinkSync(installedPath(), moved);
    symlinkSync(process.execPath, box.at('new/bin/node'));
    box.publish(LIT);

    const PATH = `${box.at('old/bin')}:${box.at('new/bin')}:/usr/bin:/bin`;
    expect((await box.prompt({ PATH })).stdout).toContain('RAM is full');
    expect(readlinkSync(join(box.home.root, 'links/node'))).toBe(box.at('new/bin/node'));
    expect(readlinkSync(join(box.home.root, 'links/installation'))).toBe(moved);
    await box.run(CLAUDE_ONLY);
    expect(box.read(SETTINGS)).toBe(settings);
  });
});

test.each(['.local/bin/mac-pressure', '.local/links/node', '.config/systemd/user/mac-pressure-monitor.service'])(
  "neither install nor uninstall takes the person's own %s",
  async (file) => {
    const box = installBox({ homeName: '.local', working: ['systemctl'] });
    box.write(file, 'precious');
    const before = treeOf(box.userHome);
    const stderr = expect.stringContaining(`${box.at(file)} is there already`);
    expect(await box.run(['install'])).toMatchObject({ exitCode: 77, stderr });
    await box.run(['uninstall']);
    expect(treeOf(box.userHome)).toEqual(before);
  },
);

describe('--purge', () => {
  test.each(['.mac-pressure', 'elsewhere'])('deletes our data in %s, which uninstall alone keeps', async (homeName) => {
    const box = installBox({ homeName });
    await box.run(CLAUDE_ONLY);
    box.publish();
    await box.run(['uninstall']);
    expect(existsSync(box.home.verdict)).toBe(true);
    await box.run(['uninstall', '--purge']);
    expect(treeOf(box.userHome)).toEqual({});
  });

  const STRANGERS = [
    'docs.env',
    'config.yaml.1',
    'bin/tool',
    'logs/app.log',
    'state/notes.json',
    'history/trace/mine.jsonl',
    'threads/a.json',
    'health.d/README',
    'supervise/units/a/inbox/task',
  ];

  test.each([
    ['.mac-pressure', '.mac-pressure', false],
    ['project', 'project', true],
    ['.', '.', true],
    ['.mac-pressure', 'dotfiles/.mac-pressure', true],
  ])('with the home %s in %s, it keeps and names what is not ours', async (homeName, folder, keepsConfig) => {
    const box = installBox({ homeName });
    for (const file of STRANGERS) box.write(join(folder, file), 'precious');
    if (folder !== homeName) symlinkSync(folder, box.home.root);
    box.write('elsewhere/events.jsonl', 'precious');
    symlinkSync(box.at('elsewhere/events.jsonl'), join(box.home.history, 'events.jsonl'));
    const withoutConfig = treeOf(box.userHome);
    box.write(join(folder, 'config.yaml'), 'notify: { enabled: false }\n');
    const withConfig = treeOf(box.userHome);
    await box.run(CLAUDE_ONLY);
    box.publish();

    const { stdout, exitCode } = await box.run(['uninstall', '--purge']);
    expect(exitCode).toBe(0);
    expect(treeOf(box.userHome)).toEqual(keepsConfig ? withConfig : withoutConfig);
    expect(stdout).toMatch(/since we did not make them: .*docs\.env/);
    expect(/may be yours .*config\.yaml/.test(stdout)).toBe(keepsConfig);
  });

  test.for(ENGINES)('leaves nothing of a monitor on %s, nor of hooks, run and batch', async (engine, context) => {
    needsEngine(context, engine);
    const box = sandbox();
    await box.run(CLAUDE_ONLY);
    writeAtomically(box.home.config, 'continuity: { enabled: true }\nrun: { maxLoadPerCore: 1000, minAvailable: 0 }\n');
    const monitor = await startMonitor(box, 'RED', engine);
    const transcript = writeTranscript([LINES.claude.assistant('Half way')]);
    for (const event of ['SessionStart', 'UserPromptSubmit', 'Stop']) {
      const input = JSON.stringify({
        session_id: 's1',
        hook_event_name: event,
        cwd: box.userHome,
        transcript_path: transcript,
      });
      await box.run(['hook', '--client', 'claude', '--event', event], { input });
    }
    // A real batch would wait for this machine's CPU to be calm.
    const progress = openProgress(box.home, box.home.config, [{ cwd: '/', argv: ['true'] }], true);
    progress.mark(0, 'done');
    for (const earlier of ['', `.${Date.now()}`]) writeAtomically(progress.logPath(0) + earlier, '');
    for (const words of [['snooze', 'test'], ['run', '--', 'true'], ['sessions'], ['off']]) {
      expect(await box.run(words)).toMatchObject({ exitCode: 0 });
    }
    expect(readdirSync(box.home.root)).toEqual(expect.arrayContaining(['batches', 'history', 'threads']));
    monitor.kill('SIGTERM');
    await monitor.exited;
    expect((await box.run(['uninstall', '--purge'])).stdout).not.toContain('Kept');
    expect(existsSync(box.home.root)).toBe(false);
  });

  test.each([
    ['.', 'notes.txt', 'it holds your home folder'],
    ['project', 'project/notes.txt', 'it holds notes.txt, which is not ours'],
    ['app', 'app/logs/app.log', 'nothing in it shows that it is ours'],
  ])('refuses %s with %s in it', async (homeName, file, cause) => {
    const box = installBox({ homeName });
    box.write(file, 'precious');
    expect(await box.run(['uninstall', '--purge'])).toMatchObject({
      exitCode: 77,
      stderr: expect.stringContaining(cause),
    });
    expect(box.read(file)).toBe('precious');
  });
});
