import { expect } from 'vitest';
import { readProcess } from '../../../src/process/identity.ts';
import { slowTest } from '../../support/slow.ts';
import { detaching, isAlive, startJob, waiter, workshop } from '../real-processes.ts';

slowTest('starts in a group of its own, with its marker after those around it, and its input', async () => {
  const box = workshop();
  const env = { ...box.env, MAC_PRESSURE_RUN: 'outer' };
  const script = 'cat; echo " $MAC_PRESSURE_RUN" >&2; echo $$ > job; exec sleep 60';
  startJob(box, script, { marker: 'inner', env, input: 'text' });
  const pid = await box.pidIn('job');
  expect([readProcess(pid).pgid, box.read('output')]).toEqual([pid, 'text outer:inner\n']);
});

slowTest('a program that no shell starts finds its own folder in PWD', async () => {
  const box = workshop();
  await startJob(box, '', { argv: ['printenv', 'PWD'], cwd: '/usr', env: { ...box.env, PWD: process.cwd() } }).ended;
  expect(box.read('output')).toBe('/usr\n');
});

slowTest.for([
  ['exit 7', {}, { code: 7 }],
  ['kill -HUP $$', {}, { signal: 'SIGHUP' }],
  ['exec <&-; sleep 0.1', { input: 'never read '.repeat(100_000) }, { code: 0 }],
  ['a missing program', { argv: ['no-such-program'] }, { startError: 'ENOENT' }],
  ['a folder', { argv: ['/'] }, { startError: 'EACCES' }],
  ['a path through a file', { argv: ['/dev/null/x'] }, { startError: 'ENOTDIR' }],
  ['a NUL character', { argv: ['echo', '\0'] }, { startError: 'EINVAL' }],
])('tells how it ended: %s', async ([script, spec, exit]) => {
  const job = startJob(workshop(), script, spec);
  await job.ended;
  job.stop();
  expect(job.exit).toEqual(exit);
});

slowTest('what it leaves in the background lives on, even with its unread input', async () => {
  const box = workshop();
  const script = `exec 3<&0; sleep 200 <&3 & echo $! > left; ${detaching('daemon')}; exit 7`;
  const job = startJob(box, script, { input: 'never read '.repeat(100_000) });
  const left = [await box.pidIn('left'), await box.pidIn('daemon')];
  await job.ended;
  expect([job.exit, ...left.map(isAlive)]).toEqual([{ code: 7 }, true, true]);
});

slowTest.for(['stop', 'interrupt'])('where no process can be seen, it still obeys %s', async (method) => {
  const box = workshop();
  const job = startJob(box, waiter('job'));
  await box.pidIn('job');
  // As a sandbox leaves it.
  job.group.leader = undefined;
  job.look = () => [];
  job.pause();
  job[method](method === 'interrupt' ? 'SIGINT' : undefined);
  await job.ended;
  expect(job.exit).toEqual({ signal: 'SIGKILL' });
});
