import { spawn } from 'node:child_process';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Job } from '../../../src/admission/batch/job.ts';
import { reap } from '../../../src/admission/job/reap.ts';
import { JobTree } from '../../../src/admission/job/tree.ts';
import { signalAll } from '../../../src/process/end/signal.ts';
import { terminate } from '../../../src/process/end/terminate.ts';
import { readProcess } from '../../../src/process/identity.ts';
import { processTable } from '../../../src/process/table.ts';
import { standInChild } from '../../support/stand-in-child.ts';
import { processRow } from '../builders.ts';

/** A process table in which a job starts as PID 10. */
const world = vi.hoisted(() => ({}));

vi.mock('node:child_process', () => ({ spawn: vi.fn() }));
vi.mock('../../../src/process/identity.ts', () => ({ readProcess: vi.fn() }));
vi.mock('../../../src/process/end/signal.ts', () => ({ signalAll: vi.fn() }));
vi.mock('../../../src/process/end/terminate.ts', () => {
  const terminate = vi.fn();
  async function terminateAll(look) {
    for (let rows = look(); rows.length > 0; rows = look()) await terminate(rows);
  }
  return { terminate, terminateAll };
});
vi.mock('../../../src/process/table.ts', () => ({ processTable: { list: vi.fn(), ignoresSignal: () => false } }));
vi.mock('../../../src/admission/job/keeper.ts', () => ({
  Keeper: class {
    entrust = (will) => world.wills.push(structuredClone(will));
    dismiss = async () => world.deeds.push('dismiss');
  },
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
  spawn.mockImplementation(() => {
    add(10, { ppid: process.pid });
    return world.child;
  });
  readProcess.mockImplementation(rowOf);
  processTable.list.mockImplementation(() => [...world.table]);
  signalAll.mockImplementation((rows, name) => world.deeds.push(`${name} ${pidsOf(rows)}`) && rows.map(() => 'sent'));
  terminate.mockImplementation(async (rows) => {
    world.deeds.push(`end ${pidsOf(rows)}`);
    remove(...pidsOf(rows));
    return rows.map(() => ({ outcome: 'terminated' }));
  });
});

afterEach(() => {
  vi.resetAllMocks();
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
    { group: { marker: 'm', known: [], leader: { pid: 10, instanceId: 'b-10' } }, paused: [] },
  ]);
});

test.for([
  [7, null, { code: 7 }],
  [null, 'SIGHUP', { signal: 'SIGHUP' }],
])('a job that leaves nothing costs no look at the table (%s, %s)', async ([code, signal, exit]) => {
  world.child.stdin = null;
  const job = start();
  await finish(job, code, signal);
  expect([job.exit, world.deeds, processTable.list.mock.calls]).toEqual([exit, ['dismiss'], []]);
});

test('reports a command that cannot start, whether the system says so at once or later', async () => {
  spawn.mockImplementationOnce(forbidden);
  world.child = standInChild();
  const jobs = [start(), start()];
  world.child.emit('error', { code: 'ENOENT' });
  await Promise.all(jobs.map((job) => job.ended));
  for (const job of jobs) job.stop();
  expect(jobs.map((job) => job.exit)).toEqual([{ startError: 'EPERM' }, { startError: 'ENOENT' }]);
  expect([world.child.kill.mock.calls, readProcess.mock.calls]).toEqual([[], []]);
});

test('a signal that fails is not the end of the job', async () => {
  const job = start();
  world.child.emit('error', { code: 'EPERM' });
  await finish(job);
  expect(job.exit).toEqual({ code: 0 });
});

test('leaves alone what it started in the background', async () => {
  const job = start();
  add(11, { pgid: 10 });
  await finish(job);
  expect(pidsOf(world.table)).toEqual([11]);
});

test("in its caller's group, a job is known by descent or marker, and its first process gets no TERM", async () => {
  add(10, { pgid: 50 });
  add(11, { pgid: 50, ppid: 10 });
  add(12, { pgid: 50, marker: 'm' });
  add(13, { pgid: 50 });
  const job = new JobTree({ marker: 'm', leader: rowOf(10), sharedPgid: 50, known: [] });
  expect(pidsOf(job.look())).toEqual([10, 11, 12]);
  job.pause();
  expect(world.wills.at(-1).group).toBeUndefined();
  job.stop();
  await job.release();
  expect([world.deeds[1], pidsOf(world.table), world.inspected]).toEqual(['SIGKILL 10', [13], [12, 13]]);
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
  expect([world.deeds, world.child.kill.mock.calls]).toEqual([['end 10,11', 'dismiss'], []]);
});

test('runs, and can be stopped, where no process can be seen', async () => {
  for (const look of [readProcess, processTable.list]) look.mockImplementation(forbidden);
  const job = start();
  job.pause();
  job.stop();
  await finish(job);
  expect([job.exit, world.child.kill.mock.calls]).toEqual([{ code: 0 }, [['SIGKILL']]]);
});

test('resumes what it paused though the table can no longer be read', () => {
  const job = start();
  job.pause();
  processTable.list.mockImplementation(forbidden);
  job.resume();
  expect(world.deeds).toEqual(['SIGSTOP 10', 'SIGCONT 10']);
});

test.for([
  ['the oldest of ours with the marker leads', {}, ['end 21,29']],
  ['a leader that was named counts', { leader: { pid: 30, instanceId: 'b-30' } }, ['end 30']],
  ['a job that never started leaves nothing', { marker: 'other' }, []],
])('the reaper: %s', async ([, group, deeds]) => {
  add(23, { marker: 'm', startedAt: 5 });
  add(21, { marker: 'm', startedAt: 5 });
  add(22, { marker: 'm', startedAt: 5 });
  add(20, { marker: 'm', startedAt: 6 });
  add(29, { pgid: 21 });
  add(30, { startedAt: 1 });
  add(31, { marker: 'm', startedAt: 1, uid: process.geteuid() + 1 });
  await reap({ group: { marker: 'm', known: [], ...group }, paused: [{ pid: 22 }] });
  expect(world.deeds).toEqual(['SIGCONT 22', ...deeds]);
});
