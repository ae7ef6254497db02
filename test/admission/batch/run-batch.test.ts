import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runBatch } from '../../../src/admission/batch/run-batch.ts';
import { transact } from '../../../src/admission/ledger.ts';
import { readQueue } from '../../../src/admission/queue.ts';
import { HOUR_MS } from '../../../src/core/units.ts';
import { ownInstanceId } from '../../../src/process/identity.ts';
import { loadConfig } from '../../../src/store/config/load.ts';
import { slowTest } from '../../support/slow.ts';
import { until } from '../../support/until.ts';
import { jobLease, lasting, lit, roomWith } from '../builders.ts';
import { isAlive, waiter, workshop } from '../real-processes.ts';

async function run(box, scripts, { said = [], views = [], watchEvery, ...request } = {}) {
  const jobs = scripts.map((script, index) => ({
    name: `j${index}`,
    cwd: box.userHome,
    argv: ['sh', '-c', script.script ?? script],
    ...(typeof script === 'object' && script),
  }));
  const display = { say: (text) => said.push(text), show: (view) => views.push(view) };
  const config = await loadConfig(box.home);
  if (watchEvery) config.run.watchEvery = watchEvery;
  const result = await runBatch(box.home, config, { file: box.userHome, jobs, display, isFresh: false, ...request });
  return { result, said, views };
}

slowTest('gives a job its prompt, its conduct and a log, and forgets a batch that is complete', async () => {
  const box = workshop();
  const scripts = [{ script: 'cat; echo " $MAC_PRESSURE_MODE" >&2', prompt: 'Go' }, 'cat'];
  for (const _ of [1, 2]) {
    const { result, said, views } = await run(box, scripts);
    const folder = /^2 jobs; output in (.*)$/.exec(said[0])[1];
    expect([result, said.at(-1), readFileSync(join(folder, '1.log'), 'utf8')]).toEqual([
      { code: 0 },
      '2 done',
      'Go autonomous\n',
    ]);
    expect(statSync(join(folder, '1.log')).mode & 0o777).toBe(0o600);
    expect(views[0].room.ramBytes).toBeGreaterThan(0);
  }
});

slowTest('keeps the output of a job that writes to /dev/stderr, and of one that would overfill a pipe', async () => {
  const flood = `'${process.execPath}' -e 'console.log("x".repeat(3e6)); process.exit()'`;
  const { said } = await run(workshop(), ['echo a; echo b >/dev/stderr', flood]);
  const log = (job) => readFileSync(join(/output in (.*)$/.exec(said[0])[1], `${job}.log`), 'utf8');
  await until('the last line', () => log(1).endsWith('b\n'));
  expect([log(1), log(2).length]).toEqual(['a\nb\n', 3e6 + 1]);
});

slowTest('fails when a job does, and resumes with the rest', async () => {
  const box = workshop();
  const scripts = ['echo >> ran', 'false'];
  await run(box, scripts);
  const { result, said } = await run(box, scripts);
  expect([result, box.read('ran')]).toEqual([{ code: 1 }, '\n']);
  const plan = (who) => [
    expect.stringMatching(`^${who} skips, as done: j0 \\(\\d+ s ago\\)$`),
    `${who} runs again from the start: j1`,
  ];
  expect(said.slice(1, 3)).toEqual(plan('resuming: this run'));
  expect(said.slice(-3)).toEqual(['1 done, 1 failed', ...plan('the same command')]);
  await run(box, scripts, { isFresh: true });
  expect(box.read('ran')).toBe('\n\n');
});

slowTest("says why a job could not start, and stops one at the job's own line", async () => {
  const { result, said } = await run(workshop(), [
    { argv: ['no-such-tool'] },
    { script: 'sleep 60', maxMemoryBytes: 1 },
  ]);
  expect(said.join('\n')).toMatch(/j0: failed: no-such-tool could not be started \(ENOENT\).*j1: emergency stop: /s);
  expect([result, ...said.slice(-3)]).toEqual([
    { code: 1 },
    '0 done, 1 failed, 1 half-done',
    'the same command runs again from the start: j0',
    expect.stringMatching(/^the same command leaves out.*--rerun.*: j1$/),
  ]);
});

slowTest('goes on as soon as a job ends, however seldom it looks', async () => {
  const box = workshop({ batch: { maxJobs: 1 } });
  // Free memory that is really measured would shorten the wait.
  box.publish(lasting({ source: 'trace', room: roomWith() }));
  const { result } = await run(box, ['true', 'true'], { watchEvery: HOUR_MS });
  expect(result).toEqual({ code: 0 });
});

slowTest("inside a job, takes no lease of the machine's", async () => {
  const box = workshop();
  const outer = jobLease({ holder: ownInstanceId(), label: 'outer' });
  await transact(box.home, ({ leases }) => leases.push(outer));
  vi.stubEnv('MAC_PRESSURE_RUN', outer.id);
  onTestFinished(() => void vi.unstubAllEnvs());
  const running = run(box, [waiter('a')]);
  await box.pidIn('a');
  expect(readQueue(box.home)).toMatchObject([{ label: 'outer' }]);
  writeFileSync(box.path('a.go'), '');
  expect((await running).result).toEqual({ code: 0 });
});

slowTest('the time to give up counts from when its last job ran', async () => {
  const box = workshop({ batch: { maxJobs: 1 } });
  const seen = [];
  const views = { push: ({ batch, now }) => seen.push({ now, isBusy: batch.running.length > 0, hold: batch.hold }) };
  const running = run(box, [waiter('a'), 'true'], { timeoutMs: 500, views });
  await box.pidIn('a');
  box.publish(lasting(lit('RED')));
  await until('a long hold', () => seen.some(({ now, hold }) => now - hold?.since > 500));
  writeFileSync(box.path('a.go'), '');
  expect((await running).result).toEqual({ code: 75 });
  expect(seen.at(-1).now - seen.findLast(({ isBusy }) => isBusy).now).toBeGreaterThanOrEqual(500);
});

slowTest('is alone on the machine, and stops its jobs on a signal', async () => {
  const box = workshop();
  const running = run(box, [waiter('a')], { timeoutMs: 0 });
  const pid = await box.pidIn('a');
  expect(readQueue(box.home)).toMatchObject([{ label: 'batch: j0', pid: process.pid }]);
  const message = `another batch is running (process ${process.pid}); wait for it, or quit it`;
  await expect(run(box, ['true'])).rejects.toMatchObject({ exitCode: 77, message });
  process.kill(process.pid, 'SIGHUP');
  const { result, said } = await running;
  expect([result, said.at(-3), isAlive(pid)]).toEqual([
    { signal: 'SIGHUP' },
    expect.stringContaining('j0: failed: stopped'),
    false,
  ]);
  expect([readQueue(box.home), process.listeners('SIGHUP')]).toEqual([[], []]);
});

slowTest('gives up only after holding for the time given', async () => {
  const box = workshop();
  box.publish(lasting(lit('RED')));
  const { result, said, views } = await run(box, ['true'], { timeoutMs: 1000 });
  expect([result, said.at(-2)]).toEqual([{ code: 75 }, 'giving up after holding for 1 s: memory is RED']);
  expect(views.map(({ now }) => now - views[0].now >= 1000).indexOf(true)).toBe(views.length - 1);
});

test('refuses a home that it cannot write', async () => {
  const box = workshop();
  writeFileSync(box.home.state, '');
  const message = expect.stringContaining('cannot write there (ENOTDIR)');
  await expect(run(box, ['true'])).rejects.toMatchObject({ exitCode: 77, message });
});
