// While the kernel swaps, what is left stands still however much a command takes.
import { expect, test } from 'vitest';
import { leastBlamedBytes, momentOf } from '../../src/admission/job/floor.ts';
import { BrakeRules } from '../../src/brake/rules.ts';
import { GiB, MiB } from '../../src/core/units.ts';
import { readMacRoom } from '../../src/probe/machine-room.ts';
import { standInMac } from '../support/stand-in-mac.ts';

const FLOOR = 800 * MiB;
const GREEN = { light: 'GREEN', reasons: [] };
const THRASHING = { light: 'RED', reasons: [{ light: 'RED', alert: 'mac_pressure_swap_in' }] };

function mac(compressedBytes) {
  const { mac, state } = standInMac();
  Object.assign(state, { appBytes: 3 * GiB, compressedBytes });
  return { verdict: GREEN, room: readMacRoom(mac) };
}

const linux = (verdict, swapBytes) => ({
  verdict,
  room: { ramBytes: 16 * GiB, left: { ramBytes: 100 * MiB, swapBytes } },
});

/** The orders of a minute, for a test that takes `perSecond` while it runs. */
function ordersFor(conditions, bytes, perSecond) {
  const rules = new BrakeRules();
  const patience = { endAfterMs: 20_000, othersMs: 0, leastEndedBytes: leastBlamedBytes(conditions, FLOOR) };
  const actions = [];
  for (let second = 0; second < 60 && !actions.includes('end'); second++) {
    const size = bytes + (actions.length > 0 ? 0 : second * perSecond);
    const command = { key: 'test', bytes: size, startedAt: -60_000, isEndable: true };
    const orders = rules.decide(momentOf(conditions, FLOOR, second * 1000), [command], patience);
    actions.push(...orders.map(({ action }) => action));
  }
  return actions;
}

test.each([
  ['a Mac at critical pressure', () => mac(10 * GiB)],
  ['a Linux that thrashes', () => linux(THRASHING, 8 * GiB)],
])('on %s a leak is paused and ended, a lesser one only paused, and a steady or small test left alone', (_, read) => {
  expect(ordersFor(read(), 6 * GiB, 50 * MiB)).toEqual(['pause', 'end']);
  expect(ordersFor(read(), GiB, 50 * MiB)).toEqual(['pause', 'call-person']);
  expect(ordersFor(read(), 6 * GiB, 0)).toEqual([]);
  expect(ordersFor(read(), 0, 2 * MiB)).toEqual([]);
});

test.each([
  ['a Mac with room', () => mac(2 * GiB)],
  ['a Linux that swaps with ease', () => linux(GREEN, 8 * GiB)],
  ['a Linux without swap, where only forks can add to a size and take nothing', () => linux(GREEN, 0)],
])('nothing is paused on %s', (_, read) => {
  expect(ordersFor(read(), 6 * GiB, 50 * MiB)).toEqual([]);
});
