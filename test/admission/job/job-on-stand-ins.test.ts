import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Job } from '../../../src/admission/job/job.ts';
import { reap } from '../../../src/admission/job/reap.ts';
import { readProcess } from '../../../src/host/process/identity.ts';
import { signalAll } from '../../../src/kill/signal.ts';
import { terminate } from '../../../src/kill/terminate.ts';
import { listProcessTable } from '../../../src/probe/process-table.ts';
import { standInChild } from '../../support/stand-in-child.ts';
import { processRow } from '../builders.ts';

/** A process table in which we are in group 50, and a job starts as PID 10. */
const world = vi.hoisted(() => ({}));

vi.mock('node:child_process', () => ({ spawn: vi.fn() }));
vi.mock('node:timers/promises', () => ({ setTimeout: vi.fn() }));
vi.mock('../../../src/host/process/identity.ts', () => ({ readProcess: vi.fn() }));
vi.mock('../../../src/kill/signal.ts', () => ({ signalAll: vi.fn() }));
vi.mock('../../../src/kill/terminate.ts', () => ({ terminate: vi.fn() }));
vi.mock('../../../src/probe/process-table.ts', () => ({ listProcessTable: vi.fn() }));
vi.mock('../../../src/admission/job/keeper.ts', () => ({
  startKeeper: () => ({
    entrust: (will) => world.wills.push(structuredClone(will)),
    dismiss: async () => world.deeds.push('dismiss'),
  }),
}));
vi.mock('../../../src/admission/job/marker.ts', async (original) => ({
  ...(await original()),
  hasMarker: (pid, marker) => world.inspected.push(pid) && rowOf(pid).marker === marker,
}));

const pidsOf = (rows) => rows.map(({ pid }) => pid);
const rowOf = (pid) => world.table.find((row) => row.pid === pid);
const add = (pid, fields) => world.table.push(processRow(pid, { uid: process.geteuid(), ...fields }));
const remove = (...pids) => Object.assign(world, { table: world.table.filter(({ pid }) => !pids.includes(pid)) });
const forbidden = () => {
  throw Object.assign(new Error('no'), { code: 'EPERM' });
};

beforeEach(() => {
  Object.assign(world, { table: [], deeds: [], wills: [], inspected: [], child: standInChild(10) });
  add(process.pid, { pgid: 50, marker: 'm' });
  spawn.mockImplementation((_file, _args, { detached }) => {
    add(10, { ppid: process.pid, pgid: detached ? 10 : 50 });
    return world.child;
  });
  sleep.mockImplementation(async (ms) => world.deeds.push(`sleep ${ms}`));
  readProcess.mockImplementation(rowOf);
  listProcessTable.mockImplementation(() => [...world.table]);
  signalAll.mockImplementation((rows, name) => world.deeds.push(`${name} ${pidsOf(rows)}`) && rows.map(() => 'sent'));
  terminate.mockImplementation(async (rows) => {
    world.deeds.push(`end ${pidsOf(rows)}`);
    remove(...pidsOf(rows));
    return rows.map(() => ({ outcome: 'terminated' }));
  });
  vi.spyOn(process, 'kill').mockImplementation(
    (pid, signal) => (signal === 0 && world.table.some(({ pgid }) => pgid === -pid)) || forbidden(),
  );
});

afterEach(() => {
  vi.resetAllMocks();
  vi.restoreAllMocks();
  vi.useRealTimers();
});

const start = (spec) => new Job({ argv: ['make', 'all'], marker: 'm', stdio: 'pipe', env: {}, cwd: '/w', ...spec });

function finish(job, code = 0, signal = null) {
  remove(10);
  world.child.emit('exit', code, signal);
  return job.ended;
}

test('starts in a group of its own, marked, with its input, and the keeper knows before and after', () => {
  start({ env: { MAC_PRESSURE_RUN: 'outer', A: 'b' }, input: 'text' });
  const env = { MAC_PRESSURE_RUN: 'outer:m', A: 'b' };
  expect(spawn.mock.calls).toEqual([['make', ['all'], { env, cwd: '/w', stdio: 'pipe', detached: true }]]);
  expect(world.child.stdin.end).toHaveBeenCalledWith('text');
  expect(() => world.child.stdin.emit('error', new Error('EPIPE'))).not.toThrow();
  expect(world.wills).toEqual([
    { group: { marker: 'm', known: [] }, paused: [] },
    { group: { marker: 'm', known: [], leader: { pid: 10, birth: 'b-10' } }, paused: [] },
  ]);
});

test.for([
  [7, null, { code: 7 }],
  [null, 'SIGHUP', { signal: 'SIGHUP' }],
])('a job that leaves nothing costs no look at the table (%s, %s)', async ([code, signal, exit]) => {
  world.child.stdin = null;
  const job = start();
  await finish(job, code, signal);
  expect([job.exit, world.deeds, listProcessTable.mock.calls]).toEqual([exit, ['dismiss'], []]);
});

test('a wait ends with the job, or without an answer when its time is up', async () => {
  vi.useFakeTimers();
  const job = start();
  const answers = [];
  const wait = (ms) => void job.endedWithin(ms).then((exit) => answers.push(exit));
  wait(100);
  await vi.advanceTimersByTimeAsync(99);
  expect(answers).toEqual([]);
  await vi.advanceTimersByTimeAsync(1);
  wait(1000);
  await finish(job, 3);
  expect(vi.getTimerCount()).toBe(0);
  wait(1000);
  await vi.advanceTimersByTimeAsync(1);
  expect(answers).toEqual([undefined, { code: 3 }, { code: 3 }]);
});

test('reports a command that cannot start, whether the system says so at once or later', async () => {
  spawn.mockImplementationOnce(forbidden);
  world.child = standInChild();
  const jobs = [start(), start()];
  world.child.emit('error', { code: 'ENOENT' });
  await Promise.all(jobs.map((job) => job.ended));
  for (const job of jobs) job.signalLeader('SIGTERM');
  expect(jobs.map((job) => job.exit)).toEqual([{ startError: 'EPERM' }, { startError: 'ENOENT' }]);
  expect([world.child.kill.mock.calls, readProcess.mock.calls, process.kill.mock.calls]).toEqual([[], [], []]);
});

test('a signal that fails is not the end of the job', async () => {
  const job = start();
  world.child.emit('error', { code: 'EPERM' });
  await finish(job);
  expect(job.exit).toEqual({ code: 0 });
});

test('ends what is left of its group, but for a daemon that gets away in time', async () => {
  const job = start();
  for (const pid of [11, 12]) add(pid, { pgid: 10 });
  sleep.mockImplementation(async (ms) => Object.assign(rowOf(12), { pgid: ms === 300 ? 12 : 10 }));
  await finish(job);
  expect(world.deeds).toEqual(['end 11', 'dismiss']);
});

test('in our group, knows its own by descent or marker, and inspects a stranger once', async () => {
  const job = start({ sharesGroup: true });
  add(11, { pgid: 50, ppid: 10 });
  add(12, { pgid: 50, marker: 'm' });
  add(13, { pgid: 50 });
  expect(pidsOf(job.look().group)).toEqual([10, 11, 12]);
  expect(world.wills.at(-1).group).toMatchObject({ sharedPgid: 50, known: ['b-10', 'b-11', 'b-12'] });
  await finish(job);
  expect(world.deeds).toEqual(['sleep 300', 'end 11,12', 'dismiss']);
  expect(world.inspected).toEqual([12, 13]);
});

test('in our group, does not wait when nothing is left', async () => {
  await finish(start({ sharesGroup: true }));
  expect(world.deeds).toEqual(['dismiss']);
});

test('a signal to the group reaches the leader once, even if it has just called exec', () => {
  add(9, { pgid: 10 });
  const job = start();
  add(11, { ppid: 10 });
  job.signalGroup('SIGHUP');
  expect([world.deeds, world.child.kill.mock.calls, world.wills.at(-1).group.known]).toEqual([['SIGHUP 9,10'], [], []]);
  signalAll.mockReturnValue(['sent', 'changed']);
  job.signalGroup('SIGINT');
  expect(world.child.kill.mock.calls).toEqual([['SIGINT']]);
});

test('pauses what was forked meanwhile too, and resumes children first', () => {
  const job = start();
  add(11, { ppid: 10 });
  const send = signalAll.getMockImplementation();
  signalAll.mockImplementationOnce((rows, name) => {
    expect(world.wills.at(-1).paused).toEqual([10, 11].map((pid) => ({ pid, identity: `i-${pid}` })));
    add(12, { ppid: 10 });
    return send(rows, name);
  });
  job.pause();
  rowOf(11).ppid = 1;
  job.resume();
  job.resume();
  expect([world.deeds, world.wills.at(-1).paused]).toEqual([['SIGSTOP 10,11', 'SIGSTOP 12', 'SIGCONT 11,12,10'], []]);
});

test('gives up pausing a job that forks faster than it is stopped', () => {
  const job = start();
  signalAll.mockImplementation(() => add(100 + world.table.length, { ppid: 10 }));
  job.pause();
  expect(signalAll).toHaveBeenCalledTimes(5);
});

test('what was paused is resumed when the job ends', async () => {
  const job = start();
  add(11, { ppid: 10 });
  job.pause();
  await finish(job);
  expect(world.deeds).toEqual(['SIGSTOP 10,11', 'SIGCONT 11,10', 'dismiss']);
});

test('a stop ends the whole tree, once', async () => {
  const job = start();
  add(11, { ppid: 10 });
  job.stop();
  job.stop();
  await finish(job);
  expect([world.deeds, world.child.kill.mock.calls]).toEqual([['end 10,11', 'dismiss'], [['SIGKILL']]]);
});

test.for([false, true])(
  'runs, and can be stopped, where no process can be seen (our group: %s)',
  async (sharesGroup) => {
    for (const look of [readProcess, listProcessTable]) look.mockImplementation(forbidden);
    const job = start({ sharesGroup });
    expect(job.look()).toBeUndefined();
    job.pause();
    job.signalGroup('SIGINT');
    job.stop();
    await finish(job);
    expect([job.exit, world.child.kill.mock.calls]).toEqual([{ code: 0 }, [['SIGINT'], ['SIGKILL']]]);
    expect(world.deeds).toEqual(['SIGINT ', 'dismiss']);
  },
);

test('resumes what it paused though the table can no longer be read', () => {
  const job = start();
  job.pause();
  listProcessTable.mockImplementation(forbidden);
  job.resume();
  expect(world.deeds).toEqual(['SIGSTOP 10', 'SIGCONT 10']);
});

test.for([
  ['the oldest of ours with the marker leads', {}, ['end 21,29']],
  ['a leader that was named counts', { leader: { pid: 30, birth: 'b-30' } }, ['end 30']],
  ['in a shared group, only the marked go', { sharedPgid: 60 }, ['end 61']],
  ['a job that never started leaves nothing', { marker: 'other' }, []],
])('the reaper: %s', async ([, group, deeds]) => {
  add(23, { marker: 'm', startedAt: 5 });
  add(21, { marker: 'm', startedAt: 5 });
  add(22, { marker: 'm', startedAt: 5 });
  add(20, { marker: 'm', startedAt: 6 });
  add(29, { pgid: 21 });
  add(30, { startedAt: 1 });
  add(31, { marker: 'm', startedAt: 1, uid: process.geteuid() + 1 });
  add(61, { marker: 'm', pgid: 60 });
  add(62, { pgid: 60 });
  await reap({ group: { marker: 'm', known: [], ...group }, paused: [{ pid: 22 }] });
  expect(world.deeds).toEqual([...deeds, 'SIGCONT 22']);
});
