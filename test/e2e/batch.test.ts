import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { readQueue } from '../../src/admission/queue.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { lasting, laxConfig, lit } from '../admission/builders.ts';
import { GROWING, isAlive, isStopped, untilSays, waiter, workshop } from '../admission/real-processes.ts';
import { needsClient, runClient } from '../support/real-client/run-client.ts';
import { BIN } from '../support/sandbox.ts';
import { openTerminal } from '../support/terminal.ts';
import { until } from '../support/until.ts';

const BATCH = ['batch', 'jobs.yaml'];

function withJobs(jobs) {
  const box = workshop({ batch: { rampEvery: '100ms' } });
  writeFileSync(box.path('jobs.yaml'), JSON.stringify(jobs));
  return box;
}

test('runs every job, keeps its output, and then runs only those that failed', async () => {
  const box = withJobs([
    'echo a >> ran',
    'echo b >> ran; echo oops >&2; test -e mended',
    { command: 'sleep 60', deadline: '200ms' },
  ]);
  const first = await box.run(BATCH);
  expect(first).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('1 done, 1 failed, 1 half-done') });
  expect(first.stdout).toContain('job 3: failed: past its deadline');
  expect(first.stdout).not.toContain('\x1b');
  expect(readFileSync(/job 2: failed: exit 1; output in (.*)/.exec(first.stdout)[1], 'utf8')).toBe('oops\n');

  writeFileSync(box.path('mended'), '');
  writeFileSync(box.path('jobs.yaml'), box.read('jobs.yaml').replace('sleep 60', 'true').replace('200ms', '1m'));
  expect((await box.run(BATCH)).exitCode).toBe(0);
  expect(box.read('ran').split('\n').sort().join('')).toBe('abb');
  expect((await box.run(BATCH)).exitCode).toBe(0);
  expect(box.read('ran').split('\n').sort().join('')).toBe('aabbb');
});

test.for(['SIGINT', 'SIGKILL'])('is alone on the machine, leaves no job after %s, and resumes', async (name) => {
  const box = withJobs([
    'echo once >> ran',
    `echo a >> ran; ${waiter('a')}`,
    {
      command: `[ -e b ] && exec rm tidied; trap 'sleep 1.5; touch tidied; exit' INT TERM; ${waiter('b')}`,
      repeatable: true,
    },
  ]);
  const batch = box.start(BATCH);
  const pids = await Promise.all(['a', 'b'].map(box.pidIn));
  await untilSays(batch, 'job 1: done');
  expect(await box.run(BATCH)).toMatchObject({ exitCode: 77, stderr: expect.stringContaining(`process ${batch.pid}`) });
  batch.kill(name);
  expect(await batch.exited).toEqual([null, name]);

  // Typed again at once. The second copy of job 3 fails unless the first has tidied up.
  const stdout = expect.stringMatching(/as done: job 1 .*cut short.*: job 2\n.*job 3: done.*--rerun/s);
  expect(await box.run(BATCH)).toMatchObject({ exitCode: 1, stdout });
  expect([box.read('ran'), pids.some(isAlive), readQueue(box.home)]).toEqual(['once\na\n', false, []]);
  writeFileSync(box.path('a.go'), '');
  expect((await box.run([...BATCH, '--rerun'])).exitCode).toBe(0);
  expect(box.read('ran')).toBe('once\na\na\n');
});

test("a job has its caller's variables, its background children live on, and its earlier output is kept", async () => {
  const box = withJobs(['echo "$self $node $dist $NODE_OPTIONS"; sleep 60 & echo $! > child']);
  const env = { self: 's', node: 'n', dist: 'd', NODE_OPTIONS: '--require nothing' };
  const logs = [];
  for (const _ of [1, 2]) {
    logs.push(/output in (.*)/.exec((await box.run(BATCH, { env })).stdout)[1]);
    expect(isAlive(await box.pidIn('child'))).toBe(true);
  }
  const texts = readdirSync(logs[0]).map((name) => readFileSync(join(logs[0], name), 'utf8'));
  expect(texts).toEqual(['s n d --require nothing\n', 's n d --require nothing\n']);
});

test('a job gets variables whose names no shell could set', async () => {
  const box = withJobs([['printenv', 'app.mode']]);
  const { stdout } = await box.run(BATCH, { env: { 'app.mode': 'a=b\nc' } });
  expect(readFileSync(join(/output in (.*)/.exec(stdout)[1], '1.log'), 'utf8')).toBe('a=b\nc\n');
});

test("a job gets Node's own variables as they were, even empty, and none of ours that carried them", async () => {
  const box = withJobs([['env']]);
  const { stdout } = await box.run(BATCH, { env: { NODE_DEBUG: '', NODE_OPTIONS: '--title="é %s \\0"' } });
  const lines = readFileSync(join(/output in (.*)/.exec(stdout)[1], '1.log'), 'utf8').split('\n');
  const found = lines.filter((line) => /^NODE_(DEBUG|OPTIONS)=|WITHHELD|IGNORED/.test(line));
  expect(found.sort()).toEqual(['NODE_DEBUG=', 'NODE_OPTIONS=--title="é %s \\0"']);
});

test('goes on when the reader of its output has left', async () => {
  const box = withJobs([waiter('a'), `${waiter('b')}; echo whole > ran`]);
  const batch = box.start(BATCH);
  await Promise.all(['a', 'b'].map(box.pidIn));
  batch.stdout.destroy();
  writeFileSync(box.path('a.go'), '');
  await until('the first to be collected', () => readQueue(box.home).length === 1);
  writeFileSync(box.path('b.go'), '');
  expect([await batch.exited, box.read('ran')]).toEqual([[0, null], 'whole\n']);
});

test('past the budget, pauses the younger job and ends none', async () => {
  const box = withJobs([waiter('a'), `${GROWING} ${waiter('b')}`]);
  box.writeConfig(laxConfig({ run: { budget: '150MiB' }, batch: { rampEvery: '50ms' } }));
  const batch = box.start(BATCH);
  const pids = await Promise.all(['a', 'b'].map(box.pidIn));
  box.grow();
  await untilSays(batch, 'job 2: paused');
  expect([pids.map(isAlive), isStopped(pids[0])]).toEqual([[true, true], false]);
  for (const name of ['a', 'b']) writeFileSync(box.path(`${name}.go`), '');
  expect(await batch.exited).toEqual([0, null]);

  box.publish(lasting(lit('RED')));
  expect((await box.run([...BATCH, '--timeout', '0.2'])).exitCode).toBe(75);
});

test('starts nothing on a dry run, or when any job is refused', async () => {
  const box = withJobs(['touch ran']);
  expect(await box.run([...BATCH, '--dry-run'])).toMatchObject({
    exitCode: 0,
    stdout: "job 1: /bin/sh -c 'touch ran'",
  });
  writeFileSync(box.path('jobs.yaml'), '- touch ran\n- { prompt: go, permissionMode: bypassPermissions }');
  expect((await box.run(BATCH)).exitCode).toBe(77);
  expect(existsSync(box.path('ran'))).toBe(false);
});

test('shows one live meter on a terminal, and Ctrl-Z and Ctrl-C reach the jobs', async (context) => {
  const box = withJobs([{ name: 'unit', command: waiter('a') }]);
  const { type, press, shows } = openTerminal(context, box.env);
  type(`cd '${box.userHome}' && '${BIN}' batch jobs.yaml`);
  const pid = await box.pidIn('a');
  const screen = await shows(/unit +running .* [1-9]\d* s/);
  expect(screen.match(/^RAM +\[.*\|.*\] \d+% used, ours .*, hold at/gm)).toHaveLength(1);
  for (const stops of [/Stopped|Suspended/, /((Stopped|Suspended).*){2}/s]) {
    press('C-z');
    await shows(stops);
    await until('the pause', () => isStopped(pid));
    type('fg');
    await until('the resume', () => !isStopped(pid));
  }
  press('C-c');
  await until('the job to end', () => !isAlive(pid));
});

test('the real Claude Code keeps to the allow-list and the turn cap, with no skills', async (context) => {
  const real = needsClient(context, 'claude');
  const box = withJobs([{ prompt: '--Tidy the shop.', allowedTools: ['Bash(sh report.sh)'], maxTurns: 3 }]);
  writeFileSync(box.path('report.sh'), 'echo "$MAC_PRESSURE_MODE" >> ran');
  writeAtomically(
    box.path('.claude/skills/polish/SKILL.md'),
    '---\nname: polish\ndescription: Shines brass.\n---\nRub.',
  );
  // The runner starts "the client", which here is a batch that starts the real one.
  const launcher = box.path('clients/claude/node_modules/.bin/claude');
  mkdirSync(dirname(launcher), { recursive: true });
  writeFileSync(launcher, `#!/bin/sh\nPATH='${dirname(real)}':$PATH exec '${BIN}' batch jobs.yaml\n`, { mode: 0o755 });
  vi.stubEnv('MAC_PRESSURE_TEST_CLIENTS', join(box.userHome, 'clients'));
  context.onTestFinished(() => vi.unstubAllEnvs());

  const steps = [{ bash: 'touch forbidden' }, ...Array.from({ length: 5 }, () => ({ bash: 'sh report.sh' }))];
  const result = await runClient(context, { client: 'claude', userHome: box.userHome, cwd: box.userHome, steps });
  expect(result).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('job 1: failed: exit 1') });
  expect([existsSync(box.path('forbidden')), box.read('ran')]).toEqual([false, 'autonomous\nautonomous\n']);
  const offered = JSON.parse(result.heard()).tools.map(({ name }) => name);
  expect(offered.filter((name) => ['Bash', 'Read', 'Write', 'Agent', 'Skill'].includes(name))).toEqual(['Bash']);
  expect(result.heard()).toContain('--Tidy the shop.');
  expect(result.heard()).not.toContain('Shines brass');
});
