import { closeSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { openJobLog } from '../../../src/admission/batch/job-log.ts';
import { slowTest } from '../../support/slow.ts';
import { until } from '../../support/until.ts';
import { startJob, waiter, workshop } from '../real-processes.ts';

async function logged(box, script) {
  const log = openJobLog(box.path('log'), true);
  const job = startJob(box, script, { output: log.descriptor });
  closeSync(log.descriptor);
  await job.ended;
  return { ...job.exit, isWhole: await log.isWhole() };
}

slowTest('keeps all of a job that opens its streams by name, also after its end', async () => {
  const box = workshop();
  const script = `echo a; echo b >/dev/stderr; echo c | tee /dev/stdout; (${waiter('left')}; echo d >/dev/stdout) &`;
  expect(await logged(box, script)).toEqual({ code: 0, isWhole: true });
  writeFileSync(box.path('left.go'), '');
  await until('the last line', () => box.read('log').endsWith('d\n'));
  expect(box.read('log')).toBe('a\nb\nc\nc\nd\n');
  expect(readdirSync(box.userHome).filter((name) => name.startsWith('log'))).toEqual(['log']);
});

slowTest('keeps what Node prints just before it exits', async () => {
  const box = workshop();
  await logged(box, `'${process.execPath}' -e 'console.log("x".repeat(900_000)); process.exit()'`);
  await until('all of it', () => box.read('log').endsWith('\n'));
  expect(box.read('log')).toHaveLength(900_001);
});

if (process.platform === 'linux') {
  slowTest('a full disk breaks no pipe, and is told', async () => {
    const box = workshop();
    symlinkSync('/dev/full', box.path('log'));
    // More than the pipe holds, so that the job cannot end before a write has failed.
    expect(await logged(box, 'head -c 1400000 /dev/zero')).toEqual({ code: 0, isWhole: false });
  });
}
