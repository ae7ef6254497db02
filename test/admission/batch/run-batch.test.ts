import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runBatch } from '../../../src/admission/batch/run-batch.ts';
import { readQueue } from '../../../src/admission/queue.ts';
import { loadConfig } from '../../../src/store/config/load.ts';
import { slowTest } from '../../support/slow.ts';
import { lit } from '../builders.ts';
import { isAlive, waiter, workshop } from '../real-processes.ts';

async function run(box, scripts, request) {
  const said = [];
  const views = [];
  const jobs = scripts.map((script, index) => ({
    name: `j${index}`,
    cwd: box.userHome,
    argv: ['sh', '-c', script.script ?? script],
    prompt: script.prompt,
  }));
  const display = { say: (text) => said.push(text), show: (view) => views.push(view) };
  const config = await loadConfig(box.home);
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
    expect(views[0].room.ramBytes).toBeGreaterThan(0);
  }
});

slowTest('fails when a job does, and resumes with the rest', async () => {
  const box = workshop();
  const scripts = ['echo >> ran', 'false'];
  await run(box, scripts);
  const { result, said } = await run(box, scripts);
  expect([result, box.read('ran')]).toEqual([{ code: 1 }, '\n']);
  expect(said[0]).toContain('2 jobs, resuming with 1 already done; ');
  expect(said.at(-1)).toBe('1 done, 1 failed; the same command runs those that are not done');
  await run(box, scripts, { isFresh: true });
  expect(box.read('ran')).toBe('\n\n');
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
  expect([result, said.at(-2), isAlive(pid)]).toEqual([
    { signal: 'SIGHUP' },
    expect.stringContaining('j0: failed: stopped'),
    false,
  ]);
  expect([readQueue(box.home), process.listeners('SIGHUP')]).toEqual([[], []]);
});

slowTest('gives up only after holding for the time given', async () => {
  const box = workshop();
  box.publish(lit('RED'));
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
