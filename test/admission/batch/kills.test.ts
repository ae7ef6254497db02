import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { watchForKills } from '../../../src/admission/batch/kills.ts';
import { logEvent } from '../../../src/store/event-log.ts';
import { sandbox } from '../../support/sandbox.ts';

test('tells of a kill by us or by the kernel, and of none from before', () => {
  const { home, userHome } = sandbox();
  const vmstat = join(userHome, 'vmstat');
  writeFileSync(vmstat, 'pswpin 0\noom_kill 3\n');
  logEvent(home, 'emergency-stop', 'earlier', { at: Date.now() - 1000 });
  const findKill = watchForKills(home, vmstat);
  logEvent(home, 'warned', 'no kill');
  expect(findKill()).toBeUndefined();
  logEvent(home, 'emergency-stop', 'meanwhile');
  expect(findKill()).toBe('mac-pressure ended a process');
  writeFileSync(vmstat, 'pswpin 0\noom_kill 4\n');
  expect(findKill()).toBe('the kernel killed a process for memory');
});
