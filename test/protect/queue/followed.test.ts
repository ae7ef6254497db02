import { beforeEach, expect, test } from 'vitest';
import { GiB, MiB } from '../../../src/core/units.ts';
import { Binder } from '../../../src/protect/queue/bind.ts';
import { Followed } from '../../../src/protect/queue/followed.ts';
import { NOW } from '../../admission/builders.ts';
import { commandLease, instance } from './builders.ts';

function command(pids, { session = 10, bytes = 100 * MiB, ...reading } = {}) {
  const members = pids.map((pid) => ({
    reading: { pid, identity: `${instance(pid)}-exe`, startedAt: NOW + 50, kind: 'build', cpuSeconds: 0, ...reading },
  }));
  return { key: instance(pids[0]), top: members[0], members, bytes, session: { pid: session } };
}

let binder = new Binder();
beforeEach(() => {
  binder = new Binder();
});

/** One look of the monitor. Returns whether the lease is over. */
function look(one, seconds, commands, isBraking = false) {
  binder.bind([one], commands, [instance(100), instance(150)], NOW + seconds * 1000);
  one.measure(NOW + seconds * 1000, isBraking);
  return one.isOver(NOW + seconds * 1000);
}

test("a lease takes its session's next command, and no older one, stranger or waiting hook", () => {
  const one = new Followed(commandLease());
  const startedDuringHold = command([110]);
  binder.bind([], [startedDuringHold], [], NOW - 200);
  const others = [command([90]), startedDuringHold, command([120], { session: 11 })];
  look(one, 1, [...others, command([149, 150]), command([130, 131])]);
  expect(one.lease).toMatchObject({ heldBytes: 100 * MiB, command: { tops: [instance(130)] } });
});

test("it follows a worker that outlives its parent, and leaves the session's later commands alone", () => {
  const one = new Followed(commandLease());
  look(one, 1, [command([130, 131])]);
  expect(look(one, 12, [command([131]), command([140], { startedAt: NOW + 8000 })])).toBe(false);
  expect(one.lease.command.tops).toEqual([instance(131)]);
  expect(look(one, 13, [command([140], { startedAt: NOW + 8000 })])).toBe(true);
});

test('a clock that was set does not hide the command', () => {
  const one = new Followed(commandLease());
  look(one, 1, [command([130], { startedAt: NOW - 3_600_000 })]);
  expect(one.lease.heldBytes).toBe(100 * MiB);
});

test('a command whose conversation shows only at the second look is still bound', () => {
  const session = { pid: 10, thread: 'a' };
  const one = new Followed(commandLease({}, { session }));
  look(one, 1, [command([130])]);
  expect(one.commands).toEqual([]);
  look(one, 2, [{ ...command([130]), session }]);
  expect(one.lease.command.tops).toEqual([instance(130)]);
});

test('a denied call gives way early to the next command of its own session only', () => {
  const denied = new Followed(commandLease());
  const isOverFor = (pid, seconds) =>
    denied.isOver(NOW + seconds * 1000, [commandLease({ state: 'waiting' }, { session: { pid } })]);
  expect([isOverFor(10, 1), isOverFor(10, 3), isOverFor(11, 3)]).toEqual([false, true, false]);
});

test('two leases of one session get a command each, and neither trusts its peak', () => {
  const both = [new Followed(commandLease()), new Followed(commandLease())];
  binder.bind(both, [command([130]), command([140])], [], NOW);
  expect(both).toMatchObject([130, 140].map((pid) => ({ isUnsure: true, commands: [{ key: instance(pid) }] })));
});

test('the guess gives way once the command has levelled off, and returns if it grows again', () => {
  const one = new Followed(commandLease());
  const expectedAt = (seconds, mebibytes, isBraking) => {
    look(one, seconds, [command([130], { bytes: mebibytes * MiB })], isBraking);
    return Math.round(one.lease.expectedBytes / MiB);
  };
  expect([expectedAt(1, 100), expectedAt(5, 100), expectedAt(6, 100)]).toEqual([4096, 4096, 110]);
  expect([expectedAt(7, 200), expectedAt(20, 200, true), expectedAt(25, 200)]).toEqual([4096, 4096, 220]);
});

test('a learned peak stays reserved through a slow start', () => {
  const one = new Followed(commandLease({}, { estimate: { bytes: GiB, isGuess: false } }));
  for (const seconds of [1, 20]) look(one, seconds, [command([130])]);
  expect(one.lease.expectedBytes).toBe(GiB);
});

test.each([
  ['never appears', undefined, () => [], 10],
  ['has returned and left nothing', 'returned', () => [], 1],
  ['serves in the background', 'returned', () => [command([130], { kind: 'server' })], 6],
  ['serves in the foreground', undefined, (at) => [command([130], { kind: 'server', cpuSeconds: at })], 61],
  ['watches', 'returned', () => [command([130])], 61],
  ['computes for ever', 'returned', (at) => [command([130], { cpuSeconds: at })], 601],
])('the lease of a command that %s', (_, outcome, commandsAt, overAt) => {
  const one = new Followed(commandLease({}, { outcome }));
  const seconds = Array.from({ length: 700 }, (_, index) => index + 1);
  expect(seconds.find((at) => look(one, at, commandsAt(at)))).toBe(overAt);
});

test.each([
  ['returned', 2, true],
  ['failed', 2, false],
  ['failed', 12, true],
])('a run that %s after %i s has shown its whole peak: %s', (outcome, seconds, isWhole) => {
  const one = new Followed(commandLease({}, { outcome }));
  look(one, seconds, [command([130])]);
  expect(one.isWhole()).toBe(isWhole);
});
