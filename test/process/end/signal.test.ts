import { expect, test } from 'vitest';
import { signalAll } from '../../../src/process/end/signal.ts';
import { blind, fakeKernel, OWN_PID, systemError, targetOf } from './fake-kernel.ts';

const signal = (target, name, kernel) => signalAll([target], name, kernel)[0];

test('signals a process that is still what it was', () => {
  const kernel = fakeKernel({ 2: {}, 11: {} });
  expect(signal(targetOf(2), 'SIGSTOP', kernel)).toBe('sent');
  expect(signal({ ...targetOf(11), name: undefined }, 'SIGINT', kernel)).toBe('sent');
  expect(kernel.sent).toEqual(['STOP 2 at 0', 'INT 11 at 0']);
});

test.each([
  ['has exited', {}, targetOf(10), 'gone'],
  ['is a zombie', { 10: { zombie: true, exe: 'none' } }, targetOf(10), 'gone'],
  ['gave its PID to another', { 10: { stamp: 101 } }, targetOf(10), 'reused'],
  ['gave its PID to one whose start stamp begins alike', { 10: { stamp: 10 } }, targetOf(10), 'reused'],
  ['runs another executable', { 10: { exe: 'other' } }, targetOf(10), 'changed'],
  ['has another name', { 10: { name: 'vim' } }, targetOf(10), 'changed'],
  ["is another user's", { 10: { uid: 0 } }, targetOf(10), 'other-user'],
  ['is the caller', {}, targetOf(OWN_PID), 'ancestor'],
  ['is the parent', {}, targetOf(800), 'ancestor'],
  ['is a grandparent', {}, targetOf(700), 'ancestor'],
  ['is PID 1, though not above us', { 700: { ppid: 0 } }, targetOf(1), 'ancestor'],
  ['has no identity', { 10: {} }, { pid: 10, name: 'node' }, 'unverifiable'],
  ["has another PID's identity", { 10: {} }, { ...targetOf(11), pid: 10 }, 'unverifiable'],
  ['is from another boot', { 10: {} }, { pid: 10, identity: 'old-ns-10-100-exe' }, 'unverifiable'],
  ['is in another PID namespace', { 10: {} }, { pid: 10, identity: 'boot-box-10-100-exe' }, 'unverifiable'],
])('sends nothing to one that %s', (_, processes, target, obstacle) => {
  const kernel = fakeKernel(processes);
  expect(signal(target, 'SIGTERM', kernel)).toBe(obstacle);
  expect(kernel.sent).toEqual([]);
});

test('never signals a number that is no PID', () => {
  const kernel = fakeKernel();
  signalAll([0, -1, 1.5, 2 ** 22 + 1, 2 ** 22, 1].map(targetOf), 'SIGTERM', kernel);
  expect(kernel.sent).toEqual([]);
});

test.each([
  ['EPERM', 'forbidden'],
  ['ESRCH', 'gone'],
])('takes %s from the signal as %s', (code, delivery) => {
  const kernel = fakeKernel({ 10: {} });
  kernel.send = () => {
    throw systemError(code);
  };
  expect(signal(targetOf(10), 'SIGTERM', kernel)).toBe(delivery);
});

test('sends nothing when it may not look, or cannot see itself', () => {
  const kernel = fakeKernel({ 10: {} });
  expect(signal(targetOf(10), 'SIGTERM', { ...kernel, read: blind })).toBe('forbidden');
  kernel.table.delete(OWN_PID);
  expect(signal(targetOf(10), 'SIGTERM', kernel)).toBe('forbidden');
  expect(kernel.sent).toEqual([]);
});

test("signals where `hidepid` hides another user's ancestor, and still spares those that it shows", () => {
  const kernel = fakeKernel({ 10: {} });
  const { read } = kernel;
  kernel.read = (pids) => {
    if (pids.includes(700)) throw systemError('EACCES');
    return read(pids);
  };
  expect(signalAll([10, 800].map(targetOf), 'SIGTERM', kernel)).toEqual(['sent', 'ancestor']);
  expect(signal(targetOf(700), 'SIGTERM', kernel)).toBe('forbidden');
});
