import { expect } from 'vitest';
import { Keeper } from '../../../src/admission/job/keeper.ts';
import { readProcess } from '../../../src/process/identity.ts';
import { startProcess } from '../../support/sandbox.ts';
import { slowTest } from '../../support/slow.ts';
import { isAlive } from '../real-processes.ts';

const willFor = ({ pid }) => ({ group: { marker: 'm', leader: readProcess(pid), known: [] }, paused: [] });

slowTest('carries out the last will when its pipe closes', async () => {
  const [earlier, job] = [1, 2].map(() => startProcess('sleep', ['60'], { detached: true }));
  const keeper = new Keeper();
  for (const each of [earlier, job, job]) keeper.entrust(willFor(each));
  keeper.shell.pipe.end();
  expect(await job.exited).toEqual([null, 'SIGTERM']);
  expect(isAlive(earlier.pid)).toBe(true);
});

slowTest('leaves without a deed when it is dismissed', async () => {
  const job = startProcess('sleep', ['60'], { detached: true });
  const keeper = new Keeper();
  keeper.entrust(willFor(job));
  await keeper.dismiss();
  expect([keeper.shell.isArmed, isAlive(job.pid)]).toEqual([false, true]);
});
