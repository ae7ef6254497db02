import { expect } from 'vitest';
import { parseCleanup, reap } from '../../../src/admission/job/reap.ts';
import { newLeaseId } from '../../../src/admission/lease.ts';
import { readProcess } from '../../../src/process/identity.ts';
import { changeSilences } from '../../../src/store/light/silences.ts';
import { startProcess } from '../../support/sandbox.ts';
import { slowTest } from '../../support/slow.ts';
import { detaching, isAlive, isStopped, startJob, workshop } from '../real-processes.ts';

slowTest('finds a job by its marker when it was never told the leader, and resumes what was paused', async () => {
  const box = workshop();
  const marker = newLeaseId();
  const job = startJob(box, `${detaching('daemon')}; sleep 60 & echo $! > child; wait`, { marker });
  const [daemon, child] = await Promise.all(['daemon', 'child'].map(box.pidIn));
  process.kill(daemon, 'SIGSTOP');
  await reap({ group: { marker, known: [] }, paused: [readProcess(daemon)] });
  await job.ended;
  expect(job.exit).toEqual({ signal: 'SIGTERM' });
  expect([isAlive(child), isAlive(daemon), isStopped(daemon)]).toEqual([false, true, false]);
});

slowTest('ends the leader that it was told, and nothing for a job that never started', async () => {
  const [named, other] = [1, 2].map(() => startProcess('sleep', ['60'], { detached: true }));
  await reap({ group: { marker: newLeaseId(), known: [] }, paused: [] });
  expect(isAlive(named.pid)).toBe(true);
  await reap({ group: { marker: newLeaseId(), leader: readProcess(named.pid), known: [] }, paused: [] });
  expect([await named.exited, isAlive(other.pid)]).toEqual([[null, 'SIGTERM'], true]);
});

slowTest('an interrupt and the reaper spare a kept step, and its script does not go on after it', async () => {
  const box = workshop();
  const script = `sh -c 'echo $$ > "$0"; exec sleep 60' "$0"; touch went-on`;
  const jobs = ['a', 'b'].map((name) => startJob(box, '', { argv: ['bash', '-c', script, name] }));
  const steps = await Promise.all(['a', 'b'].map(box.pidIn));
  await changeSilences(box.home, () => ({ snoozed: [], kept: steps.map(readProcess) }));
  jobs[0].interrupt('SIGINT');
  await reap(parseCleanup(JSON.stringify({ group: jobs[1].group, paused: [] })));
  await Promise.all(jobs.map(({ ended }) => ended));
  expect(jobs.map(({ exit }) => exit.signal)).toEqual(['SIGTERM', 'SIGTERM']);
  expect(steps.map(isAlive)).toEqual([true, true]);
});
