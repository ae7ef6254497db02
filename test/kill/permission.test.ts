import { expect, test } from 'vitest';
import { permissionToKill } from '../../src/kill/permission.ts';

const KILL = { action: 'kill' };
const RUNAWAY = { action: 'ask-person', killWithConsent: true };
const OWNERS = {
  mine: { pid: 700, ended: false },
  other: { pid: 50, client: 'codex', project: 'shop', ended: false },
  ended: { pid: 50, ended: true },
  'ended, with my PID': { pid: 700, ended: true },
  nobody: undefined,
};
const ASKERS = {
  person: { conduct: 'interactive' },
  session: { conduct: 'interactive', sessionPid: 700 },
  run: { conduct: 'autonomous', sessionPid: 700 },
  cron: { conduct: 'autonomous' },
};

test.each([
  // The owner, the fix, and then the answer to each asker.
  ['mine', KILL, 'needs-consent', 'granted', 'granted', 'denied'],
  ['other', KILL, 'needs-consent', 'needs-consent', 'denied', 'denied'],
  ['ended', KILL, 'granted', 'granted', 'denied', 'denied'],
  ['ended, with my PID', KILL, 'granted', 'granted', 'denied', 'denied'],
  ['nobody', KILL, 'granted', 'granted', 'denied', 'denied'],
  ['nobody', RUNAWAY, 'needs-consent', 'needs-consent', 'denied', 'denied'],
  ['mine', RUNAWAY, 'needs-consent', 'needs-consent', 'denied', 'denied'],
])('work of %s with the fix %o', (owner, fix, ...answers) => {
  const culprit = { fix, owner: OWNERS[owner] };
  expect(Object.values(ASKERS).map((asker) => permissionToKill(culprit, [[1]], asker).is)).toEqual(answers);
});

test('an agent that another session started owns only what descends from it', () => {
  const ask = (lineages, asker = ASKERS.run) =>
    permissionToKill({ fix: KILL, owner: OWNERS.other }, lineages, asker).is;
  expect(ask([[700, 50, 1]])).toBe('granted');
  expect(
    ask([
      [700, 50, 1],
      [50, 1],
    ]),
  ).toBe('denied');
  expect(ask([], ASKERS.cron)).toBe('denied');
});

test.each([
  [KILL, OWNERS.other, ASKERS.session, 'it belongs to a living session (Codex in shop, PID 50)'],
  [KILL, { pid: 50, client: 'claude' }, ASKERS.session, 'it belongs to a living session (Claude Code, PID 50)'],
  [KILL, { pid: 50, project: 'a\nb' }, ASKERS.session, 'it belongs to a living session (an agent in a_b, PID 50)'],
  [RUNAWAY, undefined, ASKERS.person, "it may be the person's own work"],
  [KILL, OWNERS.ended, ASKERS.run, 'an autonomous run may kill only what it started'],
])('says why: %#', (fix, owner, asker, because) => {
  expect(permissionToKill({ fix, owner }, [[1]], asker).because).toBe(because);
});
