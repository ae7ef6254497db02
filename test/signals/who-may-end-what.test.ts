import { expect, test } from 'vitest';
import { permissionToEnd } from '../../src/signals/who-may-end-what.ts';

const KILL = { action: 'kill' };
const ASK = { action: 'ask-person', killWithConsent: true };
const NEVER = { action: 'ask-person' };
const OWNERS = {
  mine: { pid: 700, ended: false },
  other: { pid: 50, ended: false },
  'a thread under my PID': { pid: 700, thread: 'b', ended: false },
  ended: { pid: 50, ended: true },
  'ended, with my PID': { pid: 700, ended: true },
  nobody: undefined,
};
const CALLERS = {
  person: { isAgent: false, conduct: 'interactive' },
  session: { isAgent: true, conduct: 'interactive', session: { pid: 700 } },
  run: { isAgent: true, conduct: 'autonomous', session: { pid: 700 } },
  cron: { isAgent: true, conduct: 'autonomous' },
};

test.each([
  // The owner, the fix, and then the answer to each caller.
  ['mine', KILL, 'consent', 'yes', 'yes', 'no'],
  ['mine', ASK, 'consent', 'yes', 'yes', 'no'],
  ['mine', NEVER, 'no', 'no', 'no', 'no'],
  ['other', KILL, 'consent', 'consent', 'no', 'no'],
  ['a thread under my PID', KILL, 'consent', 'consent', 'no', 'no'],
  ['ended', KILL, 'yes', 'yes', 'no', 'no'],
  ['ended, with my PID', KILL, 'yes', 'yes', 'no', 'no'],
  ['ended, with my PID', ASK, 'consent', 'consent', 'no', 'no'],
  ['nobody', ASK, 'consent', 'consent', 'no', 'no'],
  ['nobody', NEVER, 'no', 'no', 'no', 'no'],
])('work of %s with the fix %o', (owner, fix, ...answers) => {
  const culprit = { fix, owner: OWNERS[owner], processes: [{ pid: 9 }] };
  expect(Object.values(CALLERS).map((caller) => permissionToEnd(culprit, caller))).toEqual(answers);
});
