import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { signalAll } from '../../src/process/end/signal.ts';
import { parseInstanceId } from '../../src/process/facts.ts';
import { lifeOf, readProcess } from '../../src/process/identity.ts';
import { defaultConfig } from '../../src/store/config/load.ts';
import { makePrivateFolder } from '../../src/store/home.ts';
import { commandIn, findEnding, findHolder, startHeld } from '../../src/supervise/holder.ts';
import { emptyPane, vacatePane } from '../../src/supervise/left-in-pane.ts';
import { outputLogs } from '../../src/supervise/output-log.ts';
import { endUnit, stopUnit } from '../../src/supervise/stop.ts';
import { closePane, findPane, socketArguments, startPane } from '../../src/supervise/tmux.ts';
import { needsProgram } from '../support/needs.ts';
import { sandbox } from '../support/sandbox.ts';
import { until } from '../support/until.ts';

function setUp(context, shell = undefined) {
  needsProgram(context, 'tmux');
  const { home } = sandbox();
  makePrivateFolder(join(home.units, 'a'));
  const tmux = (...words) => execa('tmux', [...socketArguments(home), ...words], { reject: false });
  onTestFinished(() => tmux('kill-server'));
  const output = () => readFileSync(outputLogs(home, 'a')[0], 'utf8');
  const printed = (text) => until(text, () => output().includes(text));
  return {
    ...{ home, tmux, output, printed },
    async start(script) {
      // Bash behaves differently under the name `sh`.
      const sh = shell && join(join(home.units, 'a'), 'sh');
      if (sh) symlinkSync(shell, sh);
      const instanceId = await startHeld(home, 'a', ['/bin/sh', '-c', script], sh);
      return { instanceId, pid: instanceId && parseInstanceId(instanceId).pid };
    },
    async ending(instanceId) {
      await until('its end', () => !instanceId || lifeOf(instanceId) === 'gone');
      const { exitCode, signal } = await findEnding(home, 'a');
      return exitCode ? `code ${exitCode}` : signal && 'signal';
    },
  };
}

// Bash is the holder's shell only on a Linux that has no dash.
describe.for(process.platform === 'linux' ? [undefined, '/bin/bash'] : [undefined])('shell: %s', (shell) => {
  test.for([
    ['exit 0', 'code 0'],
    ['exit 2', 'code 2'],
    ['exit 137', 'code 137'],
    ['exit 255', 'code 255'],
    ['sh -c "kill -9 \\$\\$" 2>&-; exit', 'code 137'],
    ['kill -KILL $$', 'signal'],
    ['kill -TERM $$', 'signal'],
    ['kill -INT $$', 'signal'],
  ])(
    'the holder notes how its command ended, and adds nothing to its output: %s',
    async ([script, ending], context) => {
      const pane = setUp(context, shell);
      const { instanceId } = await pane.start(script);
      expect([await pane.ending(instanceId), pane.output()]).toEqual([ending, '']);
    },
  );

  test("the command is the unit's process, and has the terminal with its keys", async (context) => {
    const pane = setUp(context, shell);
    const script = 'trap "echo interrupted >&2" INT; echo "I am $$."; until read -r line; do :; done; exit "$line"';
    const { instanceId, pid } = await pane.start(script);
    await pane.printed(`I am ${pid}.`);
    expect(commandIn(pane.home, 'a', (await findPane(pane.home, 'a')).pid)).toBe(instanceId);
    await pane.tmux('send-keys', '-t', 'a', 'C-z', 'C-c');
    await pane.printed('interrupted');
    await pane.tmux('send-keys', '-t', 'a', '5', 'Enter');
    expect(await pane.ending(instanceId)).toBe('code 5');
  });

  test('a command that takes a group of its own, as `timeout` does, reads the terminal', async (context) => {
    needsProgram(context, 'perl');
    const pane = setUp(context, shell);
    const { instanceId } = await pane.start(`exec perl -e 'setpgrp; print "ready\\n"; exit <STDIN>'`);
    await pane.printed('ready');
    await pane.tmux('send-keys', '-t', 'a', '5', 'Enter');
    expect(await pane.ending(instanceId)).toBe('code 5');
  });

  test.for([
    ['exit 147', 'code 147'],
    ['kill -KILL $$', 'signal'],
    ['kill -INT $$', 'signal'],
  ])('a stopped command is resumed each time, and ends as it would have: %s', async ([last, ending], context) => {
    const pane = setUp(context, shell);
    const { instanceId } = await pane.start(`kill -STOP $$; kill -TSTP 0; kill -TSTP 0; printf resumed; ${last}`);
    await pane.printed('resumed');
    expect([await pane.ending(instanceId), pane.output()]).toEqual([ending, 'resumed']);
  });

  test.for(['sleep 100', 'true'])('the holder goes with its pane: %s', async (script, context) => {
    const pane = setUp(context, shell);
    await pane.start(script);
    if (script === 'true') await pane.ending();
    const { inner } = await findHolder(pane.home, 'a');
    await pane.tmux('kill-server');
    await until('its end', () => lifeOf(inner.instanceId) === 'gone');
  });

  test.for([
    ['echo ready', { exitCode: '0' }],
    ['trap "exit 0" HUP; echo ready; while :; do sleep 1; done', undefined],
  ])('a success outlasts the pane, unless the hang-up caused it: %s', async ([script, ending], context) => {
    const pane = setUp(context, shell);
    await pane.start(script);
    await pane.printed('ready');
    if (ending) await pane.ending();
    const { inner } = await findHolder(pane.home, 'a');
    await pane.tmux('kill-server');
    await until('its end', () => lifeOf(inner.instanceId) === 'gone');
    expect(await findEnding(pane.home, 'a')).toEqual(ending);
  });

  test('what a command leaves is hung up on only when the pane is needed, and not under nohup', async (context) => {
    const pane = setUp(context, shell);
    const { instanceId } = await pane.start(
      'sleep 100 & a=$!; trap "" HUP; sleep 100 & echo "$a $! left"; read -r line',
    );
    await pane.printed('left');
    const [plain, kept] = pane
      .output()
      .split(' ', 2)
      .map((pid) => readProcess(Number(pid)));
    await pane.tmux('send-keys', '-t', 'a', 'Enter');
    await pane.ending(instanceId);
    expect(lifeOf(plain.instanceId)).toBe('alive');
    expect(await vacatePane(pane.home, 'a')).toBeUndefined();
    await until('the hang-up', () => lifeOf(plain.instanceId) === 'gone');
    expect(lifeOf(kept.instanceId)).toBe('alive');
    // It may not have become `sleep` yet when it was first read.
    expect(signalAll([readProcess(kept.pid)], 'SIGKILL')).toEqual(['sent']);
  });
});

test('a success is known while tmux does not answer', async (context) => {
  const pane = setUp(context);
  await pane.ending((await pane.start('true')).instanceId);
  vi.stubEnv('PATH', '/missing');
  const ending = await findEnding(pane.home, 'a');
  vi.unstubAllEnvs();
  expect(ending).toMatchObject({ exitCode: '0' });
});

test.for(['| tee /dev/null', '2>&1 | grep --line-buffered .'])(
  'what reads its log outlasts a command that prints as it saves: %s',
  async (reader, context) => {
    const pane = setUp(context);
    needsProgram(context, 'perl');
    const saved = join(pane.home.root, 'saved');
    const save = `select undef, undef, undef, 0.2; print "saving\\n"; open F, ">", "${saved}"; exit`;
    const { instanceId } = await pane.start(
      `perl -e '$| = 1; $SIG{TERM} = sub { ${save} }; print "up\\n"; sleep 100' ${reader}`,
    );
    await pane.printed('up');
    expect((await endUnit(pane.home, 'a', instanceId, 5000)).ended).toHaveLength(3);
    expect(existsSync(saved)).toBe(true);
  },
);

test('an autonomous run stops its own unit, and no other', async (context) => {
  const { home, start } = setUp(context);
  const { instanceId } = await start('exec sleep 100');
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('MAC_PRESSURE_MODE', 'autonomous');
  for (const force of [false, true])
    expect([(await stopUnit(home, 'a', defaultConfig(), { force })).isGone, lifeOf(instanceId)]).toEqual([
      false,
      'alive',
    ]);
  vi.stubEnv('MAC_PRESSURE_HEARTBEAT', join(home.units, 'a', 'heartbeat'));
  expect((await stopUnit(home, 'a', defaultConfig())).isGone).toBe(true);
});

test('a pane can be closed twice', async (context) => {
  const { home, start } = setUp(context);
  await start('true');
  const pane = await findPane(home, 'a');
  for (const _ of [1, 2]) await closePane(home, pane);
  expect(await findPane(home, 'a')).toBeUndefined();
});

test('a pane that an interrupted stop has left open is closed by the next', async (context) => {
  const pane = setUp(context);
  const { instanceId, pid } = await pane.start('sleep 100 & echo "$! left"; wait');
  await pane.printed('left');
  const left = readProcess(Number.parseInt(pane.output(), 10));
  const holder = await findHolder(pane.home, 'a');
  process.kill(holder.inner.pid, 'SIGSTOP');
  process.kill(pid, 'SIGKILL');
  await until('its end', () => lifeOf(instanceId) === 'gone');
  expect([lifeOf(holder.outer.instanceId), commandIn(pane.home, 'a', holder.outer.pid)]).toEqual(['alive', undefined]);
  await emptyPane(pane.home, 'a', false);
  expect([lifeOf(holder.outer.instanceId), lifeOf(holder.inner.instanceId)]).toEqual(['gone', 'gone']);
  await until('the hang-up', () => lifeOf(left.instanceId) === 'gone');
});

test('a command that leads its pane, as release 0.1 left it, is found and ended', async (context) => {
  const { home } = setUp(context);
  const pid = await startPane(home, 'a', ['sleep', '100']);
  await until('its start', async () => (await execa('ps', ['-o', 'comm=', '-p', `${pid}`])).stdout.endsWith('sleep'));
  const instanceId = commandIn(home, 'a', pid);
  expect((await endUnit(home, 'a', instanceId, 1000)).ended).toMatchObject([{ pid }]);
});
