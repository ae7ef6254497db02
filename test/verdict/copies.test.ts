import { expect, test } from 'vitest';
import { Judge } from '../../src/verdict/judge.ts';
import { agent, child } from '../support/snapshots.ts';
import { alertOn, blamed, RAM, SHOP, verdictFor } from './blame.ts';

const inShop = (...processes) => ({ processes: [agent(5), ...processes], sessions: SHOP });
const leaker = (pid, script, lead = () => 0) =>
  child(pid, 5, { kind: 'test', script, gib: (seconds) => 1 + seconds / 8 + lead(seconds) });

function killsAt(machine, ...moments) {
  const judge = new Judge();
  return moments.map((seconds) => {
    const [{ fix, processes }] = verdictFor(machine, [RAM], { seconds, judge }).culprits;
    return [fix.action, fix.command, ...processes.map(({ pid }) => pid)].join(' ');
  });
}

test('of workers that leak alike, a kill takes the copies of one script', () => {
  expect(blamed(inShop(leaker(10, 'a'), leaker(11, 'a'), leaker(12, 'b')))).toEqual(['kill 10 11']);
});

test('the command stays the same while two scripts take turns at being the larger', () => {
  const swing = (seconds) => (seconds < 34 ? -0.1 : 0.1);
  const [first, second] = killsAt(inShop(leaker(10, 'a'), leaker(11, 'b', swing)), 30, 36);
  expect(first).toMatch(/^kill mac-pressure --kill \w+ 10$/);
  expect(second).toBe(first);
});

test('the command stays the same while a bystander comes and goes', () => {
  const build = child(11, 5, { kind: 'build', name: 'tsc', gib: 0.1, bornAt: 32, diesAt: 38 });
  const [first, ...later] = killsAt(inShop(leaker(10, 'a'), build), 30, 36, 40);
  expect(first).toMatch(/^kill mac-pressure --kill \w+ 10$/);
  expect(later).toEqual([first, first]);
});

test('the command for one script does not reach another that takes its place', () => {
  const machine = inShop({ ...leaker(10, 'a', () => 1), diesAt: 33 }, leaker(11, 'b'));
  const [first, second] = killsAt(machine, 30, 36).map((kill) => kill.split(' ').slice(-2));
  expect([first[1], second[1]]).toEqual(['10', '11']);
  expect(second[0].split('-')[0]).not.toBe(first[0]);
});

test('many scripts that fill a table together are a fan-out, and no one of them is the cause', () => {
  const jobs = Array.from({ length: 30 }, (_, n) => child(10 + n, 5, { script: `job${n}`, threads: 20 }));
  const machine = { ...inShop(...jobs), limits: { processes: { used: 620, max: 700 } } };
  const pids = jobs.map(({ pid }) => pid).join(' ');
  expect(blamed(machine, alertOn('processes', 'processes'))).toEqual([`reduce-fanout ${pids}`]);
});
