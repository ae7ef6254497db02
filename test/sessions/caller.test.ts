import { expect, test } from 'vitest';
import { findClientProcess } from '../../src/sessions/caller.ts';

const [ME, PARENT] = [process.pid, process.ppid];

test.for([
  ['claude', `${PARENT}`, `${ME}`, ME],
  ['claude', `${PARENT}`, undefined, PARENT],
  ['codex', `${PARENT}`, `${ME}`, PARENT],
  ['gemini', undefined, `${ME}`, undefined],
  ['claude', '0', undefined, undefined],
  ['claude', '../self', undefined, undefined],
  ['claude', '999999999', undefined, undefined],
])('an unrecognised %s, with --caller %s and CLAUDE_PID %s', ([client, caller, CLAUDE_PID, pid]) => {
  expect(findClientProcess({ client, caller }, { CLAUDE_PID }, () => undefined)?.pid).toBe(pid);
});

test('a recognised session wins, since the monitor names that one as the owner', () => {
  const session = { pid: 7 };
  expect(findClientProcess({ client: 'claude' }, { CLAUDE_PID: `${ME}` }, () => session)).toBe(session);
});
