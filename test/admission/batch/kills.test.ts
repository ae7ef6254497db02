import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { watchForKills } from '../../../src/admission/batch/kills.ts';
import { logEvent, logTargets } from '../../../src/store/event-log.ts';
import { sandbox } from '../../support/sandbox.ts';

test('tells of a kill by us or by the kernel, and of none from before', () => {
  const { home, userHome } = sandbox();
  const vmstat = join(userHome, 'vmstat');
  writeFileSync(vmstat, 'pswpin 0\noom_kill 3\n');
  logEvent(home, 'emergency-stop', 'earlier', { at: Date.now() - 1000 });
  const findKill = () => kills.find(true);
  const kills = watchForKills(home, vmstat);
  logEvent(home, 'warned', 'no kill');
  expect(findKill()).toBeUndefined();
  logEvent(home, 'emergency-stop', 'meanwhile');
  expect(findKill()).toBe('mac-pressure ended a process');
  writeFileSync(vmstat, 'pswpin 0\noom_kill 4\n');
  expect(findKill()).toBe('the kernel killed a process for memory');
});

test.for([
  ['signalled', { pids: [3, 7] }, true],
  ['paused', { pids: [7] }, false],
  ['signalled', { pids: [3] }, false],
  ['signalled', { pids: [7], at: Date.now() + 1e7 }, false],
])('%s with %o cut short a job that had PID 7 and exited with 0: %s', ([type, details, expected]) => {
  const { home } = sandbox();
  const kills = watchForKills(home);
  kills.see([6, 7]);
  logEvent(home, type, 'text', details);
  kills.see([6]);
  expect(!!kills.find(false)).toBe(expected);
});

test('a job that fails after we have signalled a process that it was never seen with may have been cut short', () => {
  const { home } = sandbox();
  const kills = watchForKills(home, '/dev/null');
  logTargets(home, [{ pid: 7 }]);
  expect([kills.find(true), kills.find(false)]).toEqual(['mac-pressure ended a process', undefined]);
});
