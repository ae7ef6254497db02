import { expect, test } from 'vitest';
import { realKernel } from '../../../src/process/end/kernel.ts';
import { signalAll } from '../../../src/process/end/signal.ts';
import { isGone, OUTCOME_TEXT, terminate, terminateAll } from '../../../src/process/end/terminate.ts';
import { readProcess } from '../../../src/process/identity.ts';
import { startProcess } from '../../support/sandbox.ts';
import { slowTest } from '../../support/slow.ts';
import { until } from '../../support/until.ts';
import { blind, factsOf, fakeKernel, IGNORES_TERM, systemError, targetOf } from './fake-kernel.ts';

const end = async (kernel, pids, options = {}) =>
  (await terminate(pids.map(targetOf), { kernel, ...options })).map(({ outcome }) => outcome);

const onTerm = (ms, happen) => ({ on: { SIGTERM: (kernel) => kernel.after(ms, () => happen(kernel)) } });

test('TERM is enough for a process that leaves in time, and CONT lets a paused one act on it', async () => {
  const kernel = fakeKernel({ 10: onTerm(120, ({ table }) => table.delete(10)) });
  expect(await end(kernel, [10])).toEqual(['terminated']);
  expect(kernel.sent).toEqual(['TERM 10 at 0', 'CONT 10 at 0']);
  expect(kernel.time).toBe(150);
});

test('a zombie has ended', async () => {
  const kernel = fakeKernel({ 10: onTerm(50, ({ table }) => table.set(10, factsOf(10, { zombie: true }))) });
  expect(await end(kernel, [10])).toEqual(['terminated']);
  expect(kernel.time).toBe(50);
});

test('KILL follows after the grace, for those alone that are still there', async () => {
  const kernel = fakeKernel({ 10: IGNORES_TERM, 11: {} });
  expect(await end(kernel, [10, 11, 12])).toEqual(['killed', 'terminated', 'gone']);
  expect(kernel.blows()).toEqual(['TERM 10 at 0', 'TERM 11 at 0', 'KILL 10 at 3000']);
});

test('does not wait for one that it may not signal', async () => {
  const kernel = fakeKernel({ 10: { uid: 0 } });
  expect(await end(kernel, [10])).toEqual(['other-user']);
  expect([kernel.time, kernel.sent]).toEqual([0, []]);
});

test('a PID that is reused during the wait gets no KILL', async () => {
  const kernel = fakeKernel({ 10: onTerm(100, ({ table }) => table.set(10, factsOf(10, { stamp: 777 }))) });
  expect(await end(kernel, [10])).toEqual(['terminated']);
  expect(kernel.blows()).toEqual(['TERM 10 at 0']);
});

test('one that turns into another program during the wait gets no KILL', async () => {
  const kernel = fakeKernel({ 10: onTerm(100, ({ table }) => table.set(10, factsOf(10, { exe: 'vim' }))) });
  expect(await end(kernel, [10])).toEqual(['changed']);
  expect(kernel.blows()).toEqual(['TERM 10 at 0']);
});

test('one that is slow to die, and has lost its executable, has ended on TERM', async () => {
  const kernel = fakeKernel({ 10: onTerm(100, ({ table }) => table.set(10, factsOf(10, { exe: 'none' }))) });
  kernel.after(5000, () => kernel.table.delete(10));
  expect(await end(kernel, [10])).toEqual(['terminated']);
});

test('one that outlives KILL has survived', async () => {
  const kernel = fakeKernel({ 10: { on: { SIGTERM() {}, SIGKILL() {} } } });
  expect(await end(kernel, [10], { graceMs: 500 })).toEqual(['survived']);
  expect(kernel.time).toBe(10_500);
});

test('a forbidden KILL, or a table that can no longer be read, never counts as gone', async () => {
  const forbid = () => {
    throw systemError('EPERM');
  };
  expect(await end(fakeKernel({ 10: { on: { SIGTERM() {}, SIGKILL: forbid } } }), [10])).toEqual(['forbidden']);
  const kernel = fakeKernel({ 10: onTerm(50, () => Object.assign(kernel, { read: blind })) });
  expect(await end(kernel, [10])).toEqual(['forbidden']);
  expect(await end(kernel, [10, 11])).toEqual(['forbidden', 'forbidden']);
});

test('a spawner is gone before its children are touched, also through a process that is not listed', async () => {
  const kernel = fakeKernel({ 10: IGNORES_TERM, 11: { ppid: 10 }, 12: { ppid: 11 }, 20: {} });
  expect(await end(kernel, [12, 10, 20])).toEqual(['terminated', 'killed', 'terminated']);
  expect(kernel.blows()).toEqual(['TERM 10 at 0', 'TERM 20 at 0', 'KILL 10 at 3000', 'TERM 12 at 3000']);
});

test('the grace is halved after each wave that needed KILL, and only then', async () => {
  const kernel = fakeKernel({ 10: {}, 11: { ppid: 10, ...IGNORES_TERM }, 12: { ppid: 11, ...IGNORES_TERM } });
  await end(kernel, [10, 11, 12], { graceMs: 1000 });
  expect(kernel.sent.filter((line) => line.startsWith('KILL'))).toEqual(['KILL 11 at 1000', 'KILL 12 at 1500']);
});

const livingOf = (kernel) => () => [...kernel.table.keys()].filter((pid) => pid >= 10 && pid < 100).map(targetOf);

test('what is forked while a tree is being ended goes in a later round, with less grace', async () => {
  const forks = (pid) => ({ on: { SIGTERM: ({ table }) => table.set(pid, factsOf(pid, IGNORES_TERM)) } });
  const kernel = fakeKernel({ 10: forks(11) });
  await terminateAll(livingOf(kernel), 2000, kernel);
  expect(kernel.blows()).toEqual(['TERM 10 at 0', 'KILL 10 at 2000', 'TERM 11 at 2000', 'KILL 11 at 3000']);
});

test('the rounds end when only survivors are left, and are few when nothing can be signalled', async () => {
  const stuck = fakeKernel({ 10: { on: { SIGTERM() {}, SIGKILL() {} } } });
  await terminateAll(livingOf(stuck), 2000, stuck);
  expect(stuck.blows()).toEqual(['TERM 10 at 0', 'KILL 10 at 2000']);
  const forbidden = fakeKernel({ 10: { uid: 0 } });
  await terminateAll(livingOf(forbidden), 2000, forbidden);
  expect([forbidden.sent, forbidden.time]).toEqual([[], 0]);
});

test('a dry run verifies, and sends nothing', async () => {
  const kernel = fakeKernel({ 10: {} });
  expect(await end(kernel, [10, 800, 11], { dryRun: true })).toEqual(['would-end', 'ancestor', 'gone']);
  expect(kernel.sent).toEqual([]);
});

test('tells what is gone, and has words for each outcome', () => {
  const those = (isSo) => Object.keys(OUTCOME_TEXT).filter((outcome) => isSo({ outcome }));
  expect(those(isGone)).toEqual(['terminated', 'killed', 'would-end', 'gone', 'reused']);
  expect(new Set(Object.values(OUTCOME_TEXT).filter(Boolean)).size).toBe(11);
});

slowTest('ends real processes: one that is paused, and one that ignores TERM', async () => {
  const script = (handler) => [
    '-e',
    `process.on('SIGTERM', ${handler}); setTimeout(() => {}, 60000); console.log('up')`,
  ];
  const children = ['() => process.exit(5)', '() => {}'].map((handler) =>
    startProcess(process.execPath, script(handler)),
  );
  await until('both to be up', () => children.every((child) => child.output()));
  const [paused, stubborn] = children.map(({ pid }) => readProcess(pid));
  expect(signalAll([paused], 'SIGSTOP')).toEqual(['sent']);
  expect(await terminate([paused], { graceMs: 60_000 })).toEqual([{ target: paused, outcome: 'terminated' }]);
  expect(await terminate([stubborn], { graceMs: 100 })).toEqual([{ target: stubborn, outcome: 'killed' }]);
  expect(await Promise.all(children.map(({ exited }) => exited))).toEqual([
    [5, null],
    [null, 'SIGKILL'],
  ]);
  expect(await terminate([readProcess(process.ppid)], { dryRun: true })).toMatchObject([{ outcome: 'ancestor' }]);
  expect(realKernel.nowMs()).toBeGreaterThan(100);
});
