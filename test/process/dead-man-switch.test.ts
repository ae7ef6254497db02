import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { DeadManSwitch } from '../../src/process/dead-man-switch.ts';
import { readProcess } from '../../src/process/identity.ts';
import { tempFolder } from '../support/sandbox.ts';
import { until } from '../support/until.ts';

function arm(options) {
  const out = join(tempFolder(), 'out');
  const armed = new DeadManSwitch({ name: 'test', action: 'printf %s "$last" >"$OUT"', env: { OUT: out }, ...options });
  onTestFinished(() => armed.disarm());
  const { pipe, shell } = armed;
  async function outcome() {
    await until('the shell to end', () => pipe.closed);
    return existsSync(out) ? readFileSync(out, 'utf8') : undefined;
  }
  // The shell sees the same when the pipe is closed as when we die.
  return { armed, shell, die: () => pipe.end(), outcome };
}

const KINDS = [{}, { leavesTree: true }, { ignoresTerm: true, patienceSeconds: 600 }];

test.for(KINDS)('acts on the last line, as it stands, when we die: %j', async (options) => {
  const { armed, die, outcome } = arm(options);
  for (const line of ['first', 'a\\n $(true) *']) armed.send(line);
  die();
  expect(await outcome()).toBe('a\\n $(true) *');
});

test.for(KINDS)('does nothing once it is disarmed: %j', async (options) => {
  const { armed, outcome } = arm(options);
  armed.send('line');
  await armed.disarm();
  armed.send('late');
  expect([armed.isArmed, await outcome()]).toEqual([false, undefined]);
});

test('is out of reach of a signal to our group, and its death is noticed', async () => {
  const { armed, shell } = arm();
  expect(readProcess(shell.pid).pgid).toBe(shell.pid);
  shell.kill('SIGKILL');
  await until('it to be noticed', () => !armed.isArmed);
});

test('a shell that is stopped costs no memory, and gets the newest line in the end', async () => {
  const { armed, shell, die, outcome } = arm();
  shell.kill('SIGSTOP');
  for (let n = 0; n < 1000; n++) armed.send('x'.repeat(10_000));
  armed.send('newest');
  expect(armed.pipe.writableLength).toBeLessThan(20_000);
  shell.kill('SIGCONT');
  await until('all to be sent', () => armed.unsent === undefined);
  die();
  expect(await outcome()).toBe('newest');
});

test('a shell that cannot be started is no obstacle', async () => {
  const { armed } = arm({ cwd: '/no/such/folder' });
  armed.send('line');
  await until('it to be noticed', () => !armed.isArmed);
  await armed.disarm();
});
