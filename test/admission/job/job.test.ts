import { expect, onTestFinished, test } from 'vitest';
import { Job } from '../../../src/admission/batch/job.ts';
import { isInsideJob } from '../../../src/admission/job/marker.ts';
import { reap } from '../../../src/admission/job/reap.ts';
import { newLeaseId } from '../../../src/admission/lease.ts';
import { transact } from '../../../src/admission/ledger.ts';
import { ownInstanceId, readProcess } from '../../../src/process/identity.ts';
import { startProcess } from '../../support/sandbox.ts';
import { slowTest } from '../../support/slow.ts';
import { until } from '../../support/until.ts';
import { jobLease } from '../builders.ts';
import { detaching, isAlive, isStopped, workshop } from '../real-processes.ts';

function startJob(box, script, spec) {
  const argv = ['sh', '-c', script];
  const job = new Job({ argv, marker: newLeaseId(), stdio: 'ignore', env: box.env, cwd: box.userHome, ...spec });
  onTestFinished(() => {
    if (!job.exit) job.stop();
    return job.ended;
  });
  return job;
}

slowTest('what it leaves in the background lives on', async () => {
  const box = workshop();
  const job = startJob(box, `sleep 60 & echo $! > left; ${detaching('daemon')}; exit 7`);
  await job.ended;
  const left = [await box.pidIn('left'), await box.pidIn('daemon')];
  expect([job.exit, ...left.map(isAlive)]).toEqual([{ code: 7 }, true, true]);
});

slowTest('pauses, resumes and stops its whole tree, and no stranger', async () => {
  const box = workshop();
  const stranger = startProcess('sleep', ['60']);
  const job = startJob(box, `echo $$ > top; ${detaching('below')} 60000`);
  const pids = [await box.pidIn('top'), await box.pidIn('below')];
  job.pause();
  await until('the pause', () => pids.every(isStopped));
  job.resume();
  await until('the resume', () => !pids.some(isStopped));
  job.pause();
  job.stop();
  await job.ended;
  expect([job.exit, ...[...pids, stranger.pid].map(isAlive)]).toEqual([{ signal: 'SIGTERM' }, false, false, true]);
});

slowTest('takes input, and reports a command that cannot start', async () => {
  const box = workshop();
  const jobs = [
    startJob(box, 'cat > got', { stdio: ['pipe', 'ignore', 'ignore'], input: 'text' }),
    ...['no-such-program', '/', '/dev/null/x'].map((file) => startJob(box, '', { argv: [file] })),
  ];
  await Promise.all(jobs.map((job) => job.ended));
  const errors = ['ENOENT', 'EACCES', 'ENOTDIR'].map((startError) => ({ startError }));
  expect([box.read('got'), ...jobs.map((job) => job.exit)]).toEqual(['text', { code: 0 }, ...errors]);
});

slowTest('the reaper finds a job by its marker when it was never told the leader', async () => {
  const box = workshop();
  const marker = newLeaseId();
  const job = startJob(box, `${detaching('daemon')}; echo $$ > top; exec sleep 60`, { marker });
  const [daemon] = [await box.pidIn('daemon'), await box.pidIn('top')];
  process.kill(daemon, 'SIGSTOP');
  await reap({ group: { marker, known: [] }, paused: [readProcess(daemon)] });
  await job.ended;
  expect([job.exit, isAlive(daemon), isStopped(daemon)]).toEqual([{ signal: 'SIGTERM' }, true, false]);
});

test('a process is inside a job by its marker or its ancestry, while that job is admitted', async () => {
  const { home } = workshop();
  const isInside = async (leases, MAC_PRESSURE_RUN) => {
    await transact(home, (ledger) => Object.assign(ledger, { leases }));
    return isInsideJob(home, { MAC_PRESSURE_RUN });
  };
  const [job, other] = [jobLease({ holder: ownInstanceId() }), jobLease({ holder: ownInstanceId() })];
  expect(await isInside([other, job], `outer:${job.id}`)).toBe(true);
  expect(await isInside([other], job.id)).toBe(false);
  expect(await isInside([{ ...job, state: 'waiting' }], job.id)).toBe(false);
  expect(await isInside([other, { ...job, holder: readProcess(process.ppid).instanceId }])).toBe(true);
});
