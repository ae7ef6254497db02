import { describe, expect, test } from 'vitest';
import { GiB } from '../../../../src/core/units.ts';
import { permissionToEnd } from '../../../../src/signals/who-may-end-what.ts';
import { agent, child, several } from '../../../support/snapshots.ts';
import { alertOn, blamed, culpritsFor, RAM, SHOP } from '../../blame.ts';

const FORECAST = alertOn('memory_growth', 'memory');
const FULL = { usedBytes: 14 * GiB, availableBytes: 2 * GiB };
const texts = (machine, alert) => culpritsFor(machine, alert).map(({ text }) => text);
const app = (pid, gib, more) => ({ pid, kind: 'app', name: `app${pid}`, gib, ...more });

describe('with memory out of sight', () => {
  test('that is said, and a small session is not named', () => {
    expect(texts({ processes: [agent(5, { gib: 1 })], memory: FULL })).toEqual([
      'the cause is not visible: no process in sight explains 13.0 GiB',
    ]);
  });

  test('a steady command is not killed for it', () => {
    expect(blamed({ processes: [agent(5), child(10, 5, { gib: 1.7 })], memory: FULL })).toEqual([
      'ask-person',
      'wait 10',
    ]);
  });

  test('a large share in sight comes first', () => {
    expect(blamed({ processes: [app(10, 6)], memory: FULL })).toEqual(['ask-person 10', 'ask-person']);
  });

  test('nothing is claimed while the processes cannot be read', () => {
    expect(texts({ processes: null, memory: FULL })).toEqual([]);
  });
});

test('many small programs are no culprits', () => {
  const processes = Array.from({ length: 20 }, (_, n) => app(10 + n, 0.7));
  expect(texts({ processes })).toEqual(['no one cause is visible: many processes share 14.0 GiB']);
});

test('the tests of a dozen sessions share the blame, and none is killed', () => {
  const processes = several(12, 10, {}).flatMap(({ pid }) => [
    agent(pid, { gib: 0.01 }),
    child(pid + 20, pid, { kind: 'test', gib: 1 }),
  ]);
  expect(blamed({ processes })).toEqual(['wait 30', 'wait 31', 'wait 32']);
});

test.each([RAM, FORECAST])('just after the cause has gone, nobody is named for $chart', (alert) => {
  const rest = [agent(5, { gib: (seconds) => 0.4 + seconds / 300 }), app(20, 3)];
  const machine = (diesAt) => ({
    processes: [...rest, app(10, (seconds) => 9 + seconds / 30, { diesAt })],
    memory: FULL,
  });
  expect(blamed(machine(99), alert)[0]).toBe('ask-person 10');
  expect(blamed(machine(25), alert)).toEqual([]);
});

test.each([
  { kind: 'system', tool: 'mac-pressure' },
  { kind: 'system', name: 'netdata' },
])('our own %j is named only when it is most of the trouble', (ours) => {
  const named = (gib) => blamed({ processes: [{ pid: 9, ...ours, gib }, app(10, 4)] });
  expect([named(3), named(5)]).toEqual([['ask-person 10'], ['ask-person 9', 'ask-person 10']]);
});

describe('a worker whose parent has gone', () => {
  function culpritAfter(parent, worker = {}) {
    const processes = [
      agent(5),
      child(9, 5, { ...parent, diesAt: 15 }),
      child(10, 5, { kind: 'test', tool: 'jest', ppid: 9, gib: 2, ...worker }),
    ];
    return culpritsFor({ processes, sessions: SHOP })[0];
  }

  test("is its own agent's to end, and anyone else needs consent", () => {
    const culprit = culpritAfter({ kind: 'test', tool: 'jest' });
    const asked = (pid) => permissionToEnd(culprit, { isAgent: true, conduct: 'interactive', session: { pid } });
    expect([culprit.text, culprit.fix.action, asked(5), asked(6)]).toEqual([
      'jest worker 10 without a runner, of Claude Code session 5 in shop: 2.0 GiB',
      'kill',
      'yes',
      'consent',
    ]);
  });

  test.each([
    ['a shell', { kind: 'shell' }, {}],
    ['a test, and it is a browser that listens', { kind: 'test' }, { tool: 'chrome', listens: true }],
    ['a task', { kind: 'test', tool: 'npm' }, {}],
    ['a test, and it is a build', { kind: 'test', tool: 'jest' }, { kind: 'build', tool: 'gradle' }],
  ])('is still waited for if that was %s', (_, parent, worker) => {
    expect(culpritAfter(parent, worker).fix.action).toBe('wait');
  });
});

test('two agents that a session started are its fan-out', () => {
  const inner = [6, 7].map((pid) => agent(pid, { ppid: 5, owner: 5, gib: 4 }));
  const sessions = [5, 6, 7].map((pid) => ({ pid, client: 'claude' }));
  expect(blamed({ processes: [agent(5), ...inner], sessions })).toEqual(['reduce-fanout 6 7']);
});

test('like leakers of two living sessions stay apart, since each is its own to end', () => {
  const gib = (seconds) => 3 + seconds / 10;
  const processes = [agent(5), agent(6), child(10, 5, { gib }), child(11, 6, { gib })];
  expect(blamed({ processes })).toEqual(['kill 10', 'wait 11']);
});

describe('Docker', () => {
  test('a small container is not named just after the large one has stopped', () => {
    const containers = (seconds) => [
      { name: 'cache', memoryBytes: 0.3 * GiB },
      ...(seconds < 25 ? [{ name: 'api', memoryBytes: 7 * GiB }] : []),
    ];
    const docker = (seconds) => ({ vmBytes: 8 * GiB, containers: containers(seconds) });
    expect(texts({ docker }, alertOn('docker_memory', 'docker'))).toEqual([]);
  });

  test('one restart is no loop', () => {
    const docker = (seconds) => ({ containers: [{ name: 'db', restarts: Math.sign(seconds) }] });
    expect(texts({ docker }, alertOn('docker_restarts', 'docker'))).toEqual([]);
  });
});
