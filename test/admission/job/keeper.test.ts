import { afterEach, expect, vi } from 'vitest';
import { startKeeper } from '../../../src/admission/job/keeper.ts';
import { readProcess } from '../../../src/process/identity.ts';
import { startProcess } from '../../support/sandbox.ts';
import { slowTest } from '../../support/slow.ts';
import { isAlive } from '../real-processes.ts';

const spawned = vi.hoisted(() => []);

vi.mock('node:child_process', async (original) => {
  const real = await original();
  return { ...real, spawn: (...args) => spawned[spawned.push(real.spawn(...args)) - 1] };
});

afterEach(() => spawned.splice(0));

const willFor = ({ pid }) => ({ group: { marker: 'm', leader: readProcess(pid), known: [] }, paused: [] });

slowTest('carries out the last will when its pipe closes, from a session of its own', async () => {
  const [earlier, job] = [1, 2].map(() => startProcess('sleep', ['60'], { detached: true }));
  const keeper = startKeeper();
  const shell = spawned.at(-1);
  for (const each of [earlier, job, job]) keeper.entrust(willFor(each));
  expect(readProcess(shell.pid).pgid).toBe(shell.pid);
  shell.stdin.end();
  expect(await job.exited).toEqual([null, 'SIGTERM']);
  expect(isAlive(earlier.pid)).toBe(true);
});

slowTest('leaves without a deed when it is dismissed', async () => {
  const job = startProcess('sleep', ['60'], { detached: true });
  const keeper = startKeeper();
  keeper.entrust(willFor(job));
  await keeper.dismiss();
  expect([spawned.at(-1).signalCode, isAlive(job.pid)]).toEqual(['SIGKILL', true]);
});
