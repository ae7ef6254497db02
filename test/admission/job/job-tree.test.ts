import { expect, onTestFinished, test, vi } from 'vitest';
import { JobTree } from '../../../src/admission/job/job-tree.ts';
import { readProcess } from '../../../src/process/identity.ts';
import { startProcess } from '../../support/sandbox.ts';
import { slowTest } from '../../support/slow.ts';
import { endWithTest } from '../../support/stand-in-session.ts';
import { until } from '../../support/until.ts';
import { processRow } from '../builders.ts';
import { detaching, isAlive, isStopped, startJob, waiter, workshop } from '../real-processes.ts';

const pidsOf = (rows) => rows.map(({ pid }) => pid);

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
  job.stop([]);
  await job.ended;
  expect([job.exit, ...[...pids, stranger.pid].map(isAlive)]).toEqual([{ signal: 'SIGTERM' }, false, false, true]);
});

slowTest('pauses a child that its first look missed, and resumes it though nothing can be seen any more', async () => {
  const box = workshop();
  const job = startJob(box, 'sleep 60 & echo $! > child; echo $$ > top; wait');
  const pids = await Promise.all(['top', 'child'].map(box.pidIn));
  job.look = () => {
    delete job.look;
    return job.look().slice(0, 1);
  };
  job.pause();
  await until('the pause', () => pids.every(isStopped));
  job.look = () => [];
  job.resume();
  delete job.look;
  expect(pids.map(isStopped)).toEqual([false, false]);
});

slowTest('gives up pausing a job that forks faster than it is stopped', async () => {
  const job = new JobTree({ marker: 'm', sharedPgid: 0, known: [] }, workshop().home);
  // No system has PIDs this high.
  const forked = [];
  job.look = () => forked.push(processRow(2 ** 23 + forked.length)) && forked;
  job.pause();
  expect(forked).toHaveLength(5);
  await job.release();
});

slowTest('what was paused goes on when the first process has ended', async () => {
  const box = workshop();
  const job = startJob(box, `${detaching('daemon')} 60000 & echo $! > parent; echo $$ > top; wait`);
  const [top, daemon] = await Promise.all(['top', 'daemon', 'parent'].map(box.pidIn));
  job.pause();
  await until('the pause', () => isStopped(daemon));
  process.kill(top, 'SIGKILL');
  await job.ended;
  expect([isAlive(daemon), isStopped(daemon)]).toEqual([true, false]);
});

slowTest('an interruption reaches even a paused job, which may tidy up, and spares its daemon', async () => {
  const box = workshop();
  const job = startJob(box, `trap 'sleep 0.2; exit 9' INT; ${detaching('daemon')}; ${waiter('top')}`);
  const [daemon] = await Promise.all(['daemon', 'top'].map(box.pidIn));
  job.pause();
  job.interrupt('SIGINT');
  await job.ended;
  expect([job.exit, isAlive(daemon)]).toEqual([{ code: 9 }, true]);
});

slowTest("in its caller's group, a job is known by descent or marker, and its first process gets no TERM", async () => {
  const box = workshop();
  const idle = `'${process.execPath}' -e 'fs.writeFileSync("orphan", process.pid + "\\n"); setTimeout(Date, 6e4)'`;
  const script = `sleep 60 & echo $! > stranger
    (env MAC_PRESSURE_RUN=m _='${process.execPath}' ${idle} &)
    sh -c 'trap "exit 0" TERM; sleep 60 & echo $! > child; echo $$ > first; wait'; exit $?`;
  const caller = startProcess('sh', ['-c', script], { cwd: box.userHome, detached: true });
  const [stranger, ...own] = await Promise.all(['stranger', 'first', 'child', 'orphan'].map(box.pidIn));
  const job = new JobTree(
    { marker: 'm', leader: readProcess(own[0]), sharedPgid: endWithTest(caller.pid), known: [] },
    box.home,
  );
  expect(pidsOf(job.look()).sort()).toEqual(own.toSorted());
  job.stop();
  await job.release();
  expect([await caller.exited, own.some(isAlive), isAlive(stranger)]).toEqual([[137, null], false, true]);
});

test.for([
  ['ends', [5, 5], 2],
  ['stays level, as a server does', [5, 5, 4, 5, 5, 5], 3],
  ['grows, and then stays level', [5, 5, 6, 6, 7, 7, 7, 7, 7, 7], 7],
])(
  'what a stop has left is watched until a minute has passed without growth: one that %s',
  async ([, sizes, expected]) => {
    const job = new JobTree({ marker: 'm', sharedPgid: 0, known: [] }, workshop().home);
    let looks = 0;
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => looks * 20_000);
    onTestFinished(() => clock.mockRestore());
    job.leftRunning = () =>
      sizes.slice(looks, looks + 1).map((size) => ({ ...processRow(2 ** 23), memoryBytes: size }));
    await job.watchLeft(async () => looks++);
    expect(looks).toBe(expected);
  },
);
