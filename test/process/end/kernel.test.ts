import { expect, test } from 'vitest';
import { realKernel } from '../../../src/process/end/kernel.ts';
import { startProcess } from '../../support/sandbox.ts';

test('the real kernel knows who we are, and sends exactly the signal asked for', async () => {
  expect(realKernel.read([realKernel.ownPid])).toMatchObject([{ pid: process.pid, uid: realKernel.ownUid }]);
  const child = startProcess('sleep', ['60']);
  realKernel.send(child.pid, 'SIGUSR2');
  expect(await child.exited).toEqual([null, 'SIGUSR2']);
});

test('its clock counts from our start, so setting the date cannot move it', async () => {
  const before = realKernel.nowMs();
  await realKernel.sleep(2);
  expect(realKernel.nowMs()).toBeGreaterThan(before);
  expect(realKernel.nowMs()).toBeLessThan((process.uptime() + 1) * 1000);
});
