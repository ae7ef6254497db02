import { expect, test } from 'vitest';
import { GiB } from '../../src/core/units.ts';
import { agent, child } from '../support/snapshots.ts';
import { alertOn, blamed, RAM, SHOP } from './blame.ts';

const FORECAST = alertOn('memory_growth', 'memory');
const STEADY = child(10, 5, { name: 'python3', gib: 6 });
const gaining = (gib, kind = 'app') => ({ pid: 20, kind, name: 'Desk', gib: (seconds) => 0.3 + (gib * seconds) / 600 });
const fixes = (alert, ...processes) =>
  blamed({ sessions: SHOP, processes: [agent(5, { gib: 0.01 }), ...processes] }, alert, 600);

test("a session's steady command is not killed for what another program has gained", () => {
  expect(fixes(FORECAST, STEADY, gaining(0.4))).toEqual(['ask-person 20']);
  expect(fixes(FORECAST, STEADY, gaining(5, 'model'))).toEqual(['ask-person 20']);
  expect(fixes(RAM, STEADY, gaining(0.4))).toEqual(['wait 10']);
});

test('it is the cause when nothing else has gained much', () => {
  expect(fixes(FORECAST, STEADY, gaining(0.3))).toEqual(['kill 10']);
});

test('a disposable leftover is the best fix even when it stands still', () => {
  expect(fixes(FORECAST, { ...STEADY, kind: 'test', ppid: 1, owner: 7 }, gaining(0.4))).toEqual(['kill 10']);
});

test.each([
  // What grows, to how many GiB, with how many available, and its fix.
  ['build', 5, 10, 'wait'],
  ['build', 11, 4, 'wait'],
  ['build', 12, 3, 'kill'],
  ['test', 5, 10, 'wait'],
  ['other', 3, 10, 'wait'],
  ['other', 7, 6, 'kill'],
  ['search', 3, 10, 'kill'],
])('a new %s that has grown to %i GiB with %i to spare gets "%s"', (kind, gib, spare, action) => {
  const job = child(10, 5, { kind, bornAt: 0, gib: (seconds) => (gib * seconds) / 30 });
  const memory = { usedBytes: (16 - spare) * GiB, availableBytes: spare * GiB };
  expect(blamed({ sessions: SHOP, processes: [agent(5), job], memory }, FORECAST)).toEqual([`${action} 10`]);
});
