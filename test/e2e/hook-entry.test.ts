import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { CLIENT_IDS, CLIENTS } from '../../src/clients/index.ts';
import { shellWord } from '../../src/core/safe-text.ts';
import { HOUR_MS, MiB } from '../../src/core/units.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { installedPath } from '../../src/store/installation.ts';
import { contextOf, lightOf, shellCall } from '../support/hook-call.ts';
import { culpritWith, lit } from '../support/lit-verdicts.ts';
import { needsProgram } from '../support/needs.ts';
import { sandbox, startProcess, tempFolder } from '../support/sandbox.ts';
import { startSession } from '../support/stand-in-session.ts';

const ENTRY = installedPath('hooks/mac-pressure-hook');
const PROMPT = ['--client', 'claude', '--event', 'UserPromptSubmit'];
const NO_NODE = 'no Node';
const SILENT = 'silent';

/** `call` gives the light that was said, else whether Node was started. */
function entrySandbox(shell = '/bin/sh') {
  const box = sandbox();
  const [spy, mark] = ['spy node', 'started'].map((name) => join(box.userHome, name));
  writeFileSync(spy, `#!/bin/sh\n: > ${shellWord(mark)}\nexec ${shellWord(process.execPath)} "$@"\n`, { mode: 0o755 });
  async function call(event, { client = 'claude', flags = [], session = 'one', payload = {}, env = {} } = {}) {
    rmSync(mark, { force: true });
    const [name, match] = event.split(':');
    const args = [ENTRY, '--client', client, '--event', name, ...(match ? ['--match', match] : []), ...flags];
    const { stdout, stderr } = await execa(shell, args, {
      env: { ...box.env, MAC_PRESSURE_NODE: spy, CLAUDE_CODE_SESSION_ID: session, ...env },
      input: JSON.stringify({ session_id: session, ...payload }),
    });
    expect(stderr).toBe('');
    return lightOf(stdout) ?? (existsSync(mark) ? SILENT : NO_NODE);
  }
  return { ...box, call, publish: (fields) => box.publish({ expiresAt: Date.now() + HOUR_MS, ...fields }) };
}

test('the entry passes shellcheck', async (context) => {
  expect((await execa(needsProgram(context, 'shellcheck'), [ENTRY], { reject: false })).stdout).toBe('');
});

test.for(CLIENT_IDS)('on GREEN, no hook of %s starts Node unless it has something to record', async (client) => {
  const box = entrySandbox();
  box.publish();
  const started = [];
  const { subscriptions, eventNames } = CLIENTS[client].hooks;
  for (const { event, match = '' } of subscriptions) {
    if ((await box.call(`${eventNames[event] ?? event}:${match}`, { client })) !== NO_NODE)
      started.push(`${event}:${match}`);
    rmSync(box.home.state, { recursive: true, force: true });
  }
  expect(['SessionStart:clear', 'PreToolUse:spawn', 'SubagentStart:']).toEqual(expect.arrayContaining(started));
  expect(started).toContain('PreToolUse:spawn');
});

test('on GREEN the only program that it runs is date', async () => {
  const box = sandbox();
  box.publish({ expiresAt: Date.now() + HOUR_MS });
  const { stdout } = await execa(
    '/bin/sh',
    ['-c', `date() { echo run >&3; command date "$@"; }; . ${shellWord(ENTRY)} 3>&1`, 'sh', ...PROMPT],
    { env: box.env },
  );
  expect(stdout).toBe('run');
});

test.for(['sh', 'bash'])(
  'under %s, a session hears RED and GREEN once each, and pays for Node only then',
  async (name, context) => {
    const box = entrySandbox(needsProgram(context, name));
    const twice = async (event, options) => [await box.call(event, options), await box.call(event, options)];
    box.publish(lit('YELLOW'));
    expect([await box.call('PostToolUse:other'), await box.call('PreToolUse:shell')]).toEqual([NO_NODE, SILENT]);
    expect(await twice('PostToolUse:shell', { payload: shellCall('make') })).toEqual(['YELLOW', NO_NODE]);
    expect(await box.call('PreToolUse:shell')).toBe(SILENT);
    box.publish(lit('RED', { change: 2 }));
    expect(await twice('PostToolUse:other')).toEqual(['RED', NO_NODE]);
    expect(await twice('UserPromptSubmit')).toEqual(['RED', 'RED']);
    box.publish({ change: 3 });
    expect(await box.call('UserPromptSubmit', { session: 'two' })).toBe(NO_NODE);
    expect(await twice('PostToolUse:other')).toEqual(['GREEN', NO_NODE]);
  },
);

test('a subagent hears a RED that its parent has already heard', async () => {
  const box = entrySandbox();
  const subagent = { payload: { agent_id: 'a' } };
  box.publish();
  await box.call('SubagentStart', subagent);
  expect(await box.call('PostToolUse:other', subagent)).toBe(NO_NODE);
  box.publish(lit('RED', { change: 2 }));
  const calls = [
    await box.call('PostToolUse:other'),
    await box.call('PostToolUse:other', subagent),
    await box.call('PostToolUse:other'),
  ];
  expect(calls).toEqual(['RED', 'RED', NO_NODE]);
});

test.each([
  ['its process', ['--caller', '77']],
  ['nothing', []],
  ['a hostile value', ['--caller', '../x']],
])('a session known by %s hears GREEN again', async (_, flags) => {
  const box = entrySandbox();
  const call = () => box.call('UserPromptSubmit', { client: 'codex', flags });
  box.publish(lit('RED'));
  await call();
  box.publish();
  expect([await call(), await call()]).toEqual(['GREEN', NO_NODE]);
});

test('sessions that share a process each hear after their heavy command', async () => {
  const box = entrySandbox();
  const options = { client: 'codex', flags: ['--caller', '77'], payload: shellCall('make') };
  box.publish(lit('YELLOW'));
  for (const session of ['one', 'two'])
    expect(await box.call('PostToolUse:shell', { ...options, session })).toBe('YELLOW');
  expect(await box.call('PostToolUse:other', options)).toBe(NO_NODE);
});

test('a session knows its own culprit, and costs nobody anything once it has died', async () => {
  const box = entrySandbox();
  const session = await startSession({ client: 'codex', env: box.env });
  box.publish(lit('RED', { culprits: [culpritWith({ owner: { pid: session.pid, ended: false } })] }));
  const { stdout } = await session.exec([ENTRY, '--client', 'codex', '--event', 'UserPromptSubmit'], {
    input: '{"session_id":"dead"}',
  });
  expect(contextOf(stdout)).toContain('- Yours: 14 vitest workers');
  await session.end();
  box.publish();
  const call = () => box.call('UserPromptSubmit', { client: 'codex' });
  expect([await call(), await call()]).toEqual([SILENT, NO_NODE]);
});

const seconds = (offset) => Math.floor(Date.now() / 1000) + offset;

test.each([
  ['stale', (path) => writeAtomically(path, `GREEN ${seconds(-60)} ${seconds(-30)} 1\n`)],
  ['future-dated', (path) => writeAtomically(path, `GREEN ${seconds(600)} ${seconds(630)} 1\n`)],
  ['missing', (path) => rmSync(path)],
  ['empty', (path) => writeAtomically(path, '')],
  ['nonsense', (path) => writeAtomically(path, 'GREEN a[$(exit)] x y\n')],
  [
    'older than the verdict',
    (path) => {
      writeAtomically(path, `GREEN ${seconds(0)} ${seconds(600)} 1\n`);
      utimesSync(path, 1, 1);
    },
  ],
])('a light file that is %s is not believed', async (_, spoil) => {
  const box = entrySandbox();
  box.publish(lit('RED'));
  spoil(box.home.light);
  expect(await box.call('UserPromptSubmit')).toBe('RED');
});

test("in a dev container the worse of its own light and the host's is heard", async () => {
  const [box, host] = [entrySandbox(), entrySandbox()];
  const call = (session) =>
    box.call('UserPromptSubmit', { session, env: { MAC_PRESSURE_HOST_DIR: host.home.published } });
  host.publish();
  expect(await call('a')).toBe(NO_NODE);
  box.publish(lit('YELLOW'));
  expect(await call('b')).toBe('YELLOW');
  box.publish();
  host.publish(lit('RED'));
  expect(await call('c')).toBe('RED');
  rmSync(host.home.published, { recursive: true });
  expect(await call('d')).toBe('UNKNOWN');
});

test.each([
  ['guard: { mode: block }\n# continuity: { enabled: true }\n', NO_NODE],
  ['continuity: { enabled: false }\nnotify: { enabled: true }', NO_NODE],
  ['\uFEFFcontinuity:\r\n  # why \\\r\n  enabled: false\r\n', NO_NODE],
  ['', NO_NODE],
  ['guard: [', NO_NODE],
  ['continuity:\r\n  enabled: true\r\n', SILENT],
  ['continuity: { enabled: false }\nhosts:\n  another-name: { continuity: { enabled: true } }', SILENT],
  ['Hosts:\n  another-name: { Conti-nuity: { enabled: true } }', SILENT],
])('once Node has read the config %j, Stop gives: %s', async (config, outcome) => {
  const box = entrySandbox();
  box.writeConfig(config);
  expect([await box.call('Stop'), await box.call('Stop')]).toEqual([SILENT, outcome]);
});

test.for(['sh', 'bash'])('under %s, any edit of the config is noticed, whatever its time', async (name, context) => {
  const box = entrySandbox(needsProgram(context, name));
  const edits = ['continuity:\n  enabled: false', 'continuity:\n', 'continuity:\n  enabled: no  \n', 'continuity:\n'];
  for (const config of [...edits, 'continuity:\n  enabled: no  ']) {
    box.writeConfig(config);
    utimesSync(box.home.config, 1, 1);
    expect([await box.call('Stop'), await box.call('Stop')], config).toEqual([SILENT, NO_NODE]);
  }
  box.writeConfig('continuity:\n  enabled: true');
  utimesSync(box.home.config, 1, 1);
  await box.call('Stop', { payload: { cwd: box.userHome, last_assistant_message: 'Done.' } });
  expect(readdirSync(box.home.threads)).toHaveLength(1);
});

test.each([
  ['state/spawns', 'SubagentStop'],
  ['state/spawns', 'PostToolUseFailure:spawn'],
  ['threads/handover/x', 'SessionStart:other'],
])('%s wakes Node for %s', async (marker, event) => {
  const box = entrySandbox();
  box.publish();
  writeAtomically(join(box.home.root, marker), '');
  expect(await box.call(event)).toBe(SILENT);
});

test.each(['', 'notes'])('off starts no Node, but a heartbeat that holds %j is still touched', async (content) => {
  const box = entrySandbox();
  const heartbeat = join(box.userHome, 'heart beat');
  writeAtomically(box.home.off, '');
  writeFileSync(heartbeat, content);
  utimesSync(heartbeat, 1, 1);
  expect(await box.call('PreToolUse:spawn', { env: { MAC_PRESSURE_HEARTBEAT: heartbeat } })).toBe(NO_NODE);
  expect([statSync(heartbeat).mtimeMs > HOUR_MS, readFileSync(heartbeat, 'utf8')]).toEqual([true, content]);
});

test('it works through links and spaces, and exits 0 when its bundle crashes or is gone', async () => {
  const box = sandbox();
  const root = join(tempFolder(), 'my tools');
  for (const part of ['hooks', 'dist']) cpSync(installedPath(part), join(root, part), { recursive: true });
  mkdirSync(join(root, 'a b'));
  symlinkSync('../hooks/mac-pressure-hook', join(root, 'a b', 'near'));
  symlinkSync(join(root, 'a b', 'near'), join(box.userHome, 'far'));
  box.publish(lit('RED', { expiresAt: Date.now() + HOUR_MS }));
  symlinkSync(box.home.root, join(root, 'our home'));
  const env = { HOME: '/nowhere', MAC_PRESSURE_HOME: join(root, 'our home'), MAC_PRESSURE_HEARTBEAT: '/dev/null/x' };
  const node = { PATH: '/usr/bin:/bin', MAC_PRESSURE_NODE: process.execPath, NODE_OPTIONS: '--require missing' };
  const call = () => execa(join(box.userHome, 'far'), PROMPT, { env: { ...env, ...node }, input: '' });
  expect(lightOf((await call()).stdout)).toBe('RED');
  writeFileSync(join(root, 'dist', 'warning.cjs'), 'console.error("x"); process.exit(2)');
  expect(await call()).toMatchObject({ exitCode: 0, stdout: '', stderr: '' });
  rmSync(join(root, 'dist'), { recursive: true });
  expect(await call()).toMatchObject({ exitCode: 0, stderr: '' });
});

test('on GREEN it drains the payload of an old Claude Code, which would report a broken pipe', async () => {
  const box = entrySandbox();
  box.publish();
  const env = { ...box.env, CLAUDE_CODE_ENTRYPOINT: 'cli' };
  const hook = startProcess(ENTRY, [...PROMPT, '--caller', '77'], { env, stdio: 'pipe' });
  await once(hook.stdin.end('x'.repeat(MiB)), 'finish');
  expect([(await hook.exited)[0], hook.output()]).toEqual([0, '']);
});

const afterMake = JSON.stringify(shellCall('make'));

test.each([
  ['empty', 'UserPromptSubmit', () => '', true],
  ['not JSON', 'UserPromptSubmit', () => '\xff\0{{', true],
  ['cut short', 'PostToolUse', () => `${afterMake.slice(0, -1)},"tool_response":"ab`, true],
  ['50 MB long', 'PostToolUse', () => `${afterMake.slice(0, -1)},"tool_response":"${'x'.repeat(50 * MiB)}"}`, true],
  ['never closed', 'PostToolUse', () => afterMake, false],
  ['never begun', 'UserPromptSubmit', () => '', false],
])('a payload that is %s still gets its warning', async (_, event, payload, isClosed) => {
  const box = entrySandbox();
  box.publish(lit('YELLOW'));
  const hook = startProcess(ENTRY, ['--client', 'claude', '--event', event], { env: box.env, stdio: 'pipe' });
  hook.stdin.on('error', () => {}).write(payload());
  if (isClosed) hook.stdin.end();
  const [exitCode] = await once(hook, 'close');
  expect([exitCode, lightOf(hook.output())]).toEqual([0, 'YELLOW']);
});

test('`mac-pressure hook` exits 0 when its input stalls', async () => {
  const box = entrySandbox();
  box.publish(lit('RED'));
  const hook = box.start(['hook', ...PROMPT], { stdio: 'pipe' });
  hook.stdin.write('{"session');
  expect([(await once(hook, 'close'))[0], lightOf(hook.output())]).toEqual([0, 'RED']);
});

test('`mac-pressure hook` answers the same, and exits 0 even for a wrong flag', async () => {
  const box = entrySandbox();
  box.publish(lit('RED'));
  const reordered = await box.run(['hook', '--event', 'BeforeAgent', '--client', 'gemini'], { input: '{}' });
  expect([reordered.exitCode, lightOf(reordered.stdout)]).toEqual([0, 'RED']);
  for (const args of [[], ['--client', 'vim'], ['--what', '--client']]) {
    expect(await box.run(['hook', ...args], { input: '' })).toMatchObject({
      exitCode: 0,
      stdout: '',
      stderr: expect.stringContaining('--client must be'),
    });
  }
});
