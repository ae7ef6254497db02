import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { realKernel } from '../../../src/process/end/kernel.ts';

afterEach(() => vi.restoreAllMocks());

test('the real kernel knows who we are, and sends exactly the signal asked for', () => {
  const kill = vi.spyOn(process, 'kill').mockReturnValue(true);
  realKernel.send(10, 'SIGCONT');
  expect(kill.mock.calls).toEqual([[10, 'SIGCONT']]);
  expect(realKernel.read([realKernel.ownPid])).toMatchObject([{ pid: process.pid, uid: realKernel.ownUid }]);
});

test('its clock moves on while it sleeps, though the date is set back', async () => {
  const before = realKernel.nowMs();
  vi.spyOn(Date, 'now').mockReturnValue(0);
  await realKernel.sleep(2);
  expect(realKernel.nowMs()).toBeGreaterThan(before);
});

test.for([
  [() => 501, 501],
  [undefined, -1],
])('takes the effective user, or one that owns nothing where the system has none (%#)', async ([geteuid, ownUid]) => {
  const real = process.geteuid;
  onTestFinished(() => Object.assign(process, { geteuid: real }));
  Object.assign(process, { geteuid });
  vi.resetModules();
  expect((await import('../../../src/process/end/kernel.ts')).realKernel).toMatchObject({ ownUid });
});
