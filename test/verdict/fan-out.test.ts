import { expect, test } from 'vitest';
import { chooseTargets } from '../../src/kill/choose.ts';
import { agent, child, several } from '../support/snapshots.ts';
import { RAM, SHOP, verdictFor } from './blame.ts';

const job = (pid, fields) => child(pid, 5, { kind: 'build', gib: 1, ...fields });
const jobs = (count, firstPid, fields) => several(count, firstPid, job(0, fields));
const verdictOf = (processes) => verdictFor({ processes: [agent(5), ...processes], sessions: SHOP }, [RAM]);

test.each([
  ['the younger half of like runs', jobs(5, 10), [13, 14]],
  ['each with its workers', [...jobs(2, 10), ...jobs(2, 20, { ppid: 10 }), ...jobs(2, 30, { ppid: 11 })], [11, 30, 31]],
  [
    'a runner with all its workers, and no bystander',
    [job(9), ...jobs(4, 10, { ppid: 9 }), job(20)],
    [9, 10, 11, 12, 13],
  ],
  ['no run that takes next to nothing', [...jobs(4, 10), job(20, { gib: 0.01 })], [12, 13]],
  [
    'no script that only shares the interpreter',
    ['a', 'a', 'a', 'a', 'b'].map((script, index) => job(10 + index, { kind: 'other', name: 'python3', script })),
    [12, 13],
  ],
  ['nothing under nohup', [...jobs(2, 10), ...jobs(2, 20, { detached: true })], [11]],
  ['nothing that may be of another session', [...jobs(2, 10), ...jobs(2, 20, { ownerGuessed: true })], [11]],
])("a fan-out's command ends %s", (_, processes, expected) => {
  const verdict = verdictOf(processes);
  const { action, command } = verdict.culprits[0].fix;
  const [{ members }] = chooseTargets(verdict, command.split(' ').slice(2));
  expect([action, members.map(({ pid }) => pid)]).toEqual(['reduce-fanout', expected]);
});

test.each([
  ['one chain of processes', [job(10), job(11, { ppid: 10 }), job(12, { ppid: 11 }), job(13, { ppid: 12 })]],
  ['agents', jobs(4, 10, { kind: 'agent', ppid: 9 })],
])('no command ends %s', (_, processes) => {
  const verdict = verdictOf(processes);
  const [{ id, fix }] = verdict.culprits;
  expect([fix.action, fix.command]).toEqual(['reduce-fanout', undefined]);
  expect(() => chooseTargets(verdict, [`${id}-excess`])).toThrow(/no excess|not to be killed/);
});
