import { expect, test } from 'vitest';
import { watchForKills } from '../../../src/admission/batch/kills.ts';
import { logEvent } from '../../../src/store/event-log.ts';
import { sandbox } from '../../support/sandbox.ts';

test.for([
  ['signalled', { pids: [3, 7] }, true],
  ['signalled', { pids: [7], at: 1 }, false],
  ['paused', { pids: [7] }, false],
  ['signalled', { pids: [3] }, false],
  ['signalled', { pids: [7], at: Date.now() + 1e7 }, false],
])('%s with %o cut short a job that had PID 7 and exited with 0: %s', ([type, details, expected]) => {
  const { home } = sandbox();
  const kills = watchForKills(home);
  kills.see([6, 7]);
  logEvent(home, type, 'text', details);
  kills.see([6]);
  expect(kills.wasHit()).toBe(expected);
});
