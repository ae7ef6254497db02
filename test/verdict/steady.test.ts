import { expect, test } from 'vitest';
import { agent, child } from '../support/snapshots.ts';
import { alertOn, blamed, RAM, SHOP } from './blame.ts';

const FORECAST = alertOn('memory_growth', 'memory');
const STEADY = child(10, 5, { name: 'python3', gib: 6 });
const gaining = (gib, kind = 'app') => ({ pid: 20, kind, name: 'Desk', gib: (seconds) => 0.3 + (gib * seconds) / 600 });
const fixes = (alert, ...processes) =>
  blamed({ sessions: SHOP, processes: [agent(5, { gib: 0.01 }), ...processes] }, alert, 600);

test("a session's steady command is not killed for what another program has gained", () => {
  expect(fixes(FORECAST, STEADY, gaining(0.4))).toEqual(['ask-person 20']);
  expect(fixes(RAM, STEADY, gaining(0.4))).toEqual(['wait 10']);
});

test('it is the cause when nothing else has gained much, a model aside', () => {
  expect(fixes(FORECAST, STEADY, gaining(0.3))).toEqual(['kill 10']);
  expect(fixes(FORECAST, STEADY, gaining(5, 'model'))).toEqual(['kill 10']);
});

test('what an ended session left is the best fix even when it stands still', () => {
  expect(fixes(FORECAST, { ...STEADY, ppid: 1, owner: 7 }, gaining(0.4))).toEqual(['kill 10']);
});

test('the person is not asked to end a trifle', () => {
  const named = [63, 64].map((mib) => blamed({ processes: [{ pid: 20, gib: mib / 1024 }] }));
  expect(named).toEqual([[], ['ask-person 20']]);
});
