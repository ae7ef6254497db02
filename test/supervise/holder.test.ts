import { readFileSync } from 'node:fs';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { parseInstanceId } from '../../src/process/facts.ts';
import { lifeOf } from '../../src/process/identity.ts';
import { makePrivateFolder } from '../../src/store/home.ts';
import { commandIn, findHolder, startHeld } from '../../src/supervise/holder.ts';
import { outputLogs } from '../../src/supervise/output-log.ts';
import { endUnit } from '../../src/supervise/stop.ts';
import { findEndedPane, findPane, socketArguments, startPane } from '../../src/supervise/tmux.ts';
import { unitFolder } from '../../src/supervise/unit.ts';
import { needsProgram } from '../support/needs.ts';
import { sandbox } from '../support/sandbox.ts';
import { until } from '../support/until.ts';

function setUp(context) {
  needsProgram(context, 'tmux');
  const { home } = sandbox();
  makePrivateFolder(unitFolder(home, 'a'));
  const tmux = (...words) => execa('tmux', [...socketArguments(home), ...words], { reject: false });
  onTestFinished(() => tmux('kill-server'));
  const output = () => readFileSync(outputLogs(home, 'a')[0], 'utf8');
  const printed = (text) => until(text, () => output().includes(text));
  return {
    ...{ home, tmux, output, printed },
    async start(script) {
      const instanceId = await startHeld(home, 'a', ['/bin/sh', '-c', script]);
      return { instanceId, pid: instanceId && parseInstanceId(instanceId).pid };
    },
    async ending(instanceId) {
      await until('its end', () => !instanceId || lifeOf(instanceId) === 'gone');
      const { exitCode, isDead } = await findEndedPane(home, 'a');
      return exitCode ? `code ${exitCode}` : isDead && 'signal';
    },
  };
}

test.for([
  ['exit 0', 'code 0'],
  ['exit 2', 'code 2'],
  ['exit 137', 'code 137'],
  ['exit 255', 'code 255'],
  ['sh -c "kill -9 \\$\\$" 2>&-; exit', 'code 137'],
  ['kill -KILL $$', 'signal'],
  ['kill -TERM $$', 'signal'],
  ['kill -INT $$', 'signal'],
])('a pane ends as its command did, and adds nothing to its output: %s', async ([script, ending], context) => {
  const pane = setUp(context);
  const { instanceId } = await pane.start(script);
  expect([await pane.ending(instanceId), pane.output()]).toEqual([ending, '']);
});

test("the command is the unit's process, and has the terminal with its keys", async (context) => {
  const pane = setUp(context);
  const script = 'trap "echo interrupted >&2" INT; echo "I am $$."; until read -r line; do :; done; exit "$line"';
  const { instanceId, pid } = await pane.start(script);
  await pane.printed(`I am ${pid}.`);
  expect(commandIn(pane.home, 'a', (await findPane(pane.home, 'a')).pid)).toBe(instanceId);
  await pane.tmux('send-keys', '-t', 'a', 'C-z', 'C-c');
  await pane.printed('interrupted');
  await pane.tmux('send-keys', '-t', 'a', '5', 'Enter');
  expect(await pane.ending(instanceId)).toBe('code 5');
});

test('a pane that an interrupted stop has left open is closed by the next', async (context) => {
  const pane = setUp(context);
  const { instanceId, pid } = await pane.start('exec sleep 100');
  const holder = await findHolder(pane.home, 'a', instanceId);
  process.kill(holder.pid, 'SIGURG');
  process.kill(pid, 'SIGKILL');
  await until('its end', () => lifeOf(instanceId) === 'gone');
  expect([lifeOf(holder.instanceId), commandIn(pane.home, 'a', holder.pid)]).toEqual(['alive', undefined]);
  await endUnit(pane.home, 'a', instanceId, 1000);
  expect(lifeOf(holder.instanceId)).toBe('gone');
});

test('a command that leads its pane, as release 0.1 left it, is found and ended', async (context) => {
  const { home } = setUp(context);
  const pid = await startPane(home, 'a', ['sleep', '100']);
  await until('its start', async () => (await execa('ps', ['-o', 'comm=', '-p', `${pid}`])).stdout.endsWith('sleep'));
  const instanceId = commandIn(home, 'a', pid);
  expect((await endUnit(home, 'a', instanceId, 1000)).ended).toMatchObject([{ pid }]);
});
