import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { GiB, KiB, MiB } from '../../../src/core/units.ts';
import { readTrace } from '../../../src/history/trace/read-trace.ts';
import { snapshotAt, T0 } from '../../support/snapshots.ts';
import { MACHINE } from '../../support/ticks.ts';

async function coresIn(...parts) {
  const text = parts.map((part, at) => JSON.stringify({ v: 1, at, ...part })).join('\n');
  const cores = [];
  for await (const { host } of readTrace(Readable.from([text]), 'trace')) cores.push(host.cores);
  return cores;
}

test('the host is kept like any section that is left out, once a line has given it', async () => {
  const on = (cores) => ({ host: { ...MACHINE, cores } });
  expect(await coresIn(on(2), {}, on(4), {})).toEqual([2, 2, 4, 4]);
  await expect(coresIn({})).rejects.toThrow('trace, line 1: host: expected an object');
});

/** Eight snapshots 2 s apart, each with the fields that `change` gives for its number. */
async function countOf(change) {
  const machine = { processes: [{ pid: 7, gib: 2 }], sessions: [{ pid: 7, client: 'claude', lastActiveAt: T0 }] };
  const snapshots = Array.from({ length: 8 }, (_, n) => snapshotAt(2 * n, machine));
  const lines = snapshots.map((snapshot, n) => `${JSON.stringify({ ...snapshot, ...change(n, snapshot) })}\n`);
  let count = 0;
  for await (const _ of readTrace(Readable.from(lines), 'trace')) count += 1;
  return count;
}

const memory = (usedBytes, availableBytes) => () => ({ memory: { usedBytes, availableBytes } });
const processes = (fields) => (_, snapshot) => ({ processes: [{ ...snapshot.processes[0], ...fields }] });

test.each([
  ['times in seconds', (_, { at }) => ({ at: at / 1000 }), /line 1: at: 1767225600 is a time in seconds/],
  ['times in microseconds', (_, { at }) => ({ at: at * 1000 }), /line 1: at: .* microseconds/],
  ['times in nanoseconds', (_, { at }) => ({ at: at * 1e6 }), /line 1: at: .* nanoseconds/],
  ['seconds since the start', (n) => ({ at: 2 * n }), /line 5: at: it moves by 2 a line, as if in seconds/],
  ['microseconds since the start', (n) => ({ at: 2e6 * n }), /line 5: at: .* microseconds/],
  ['one time throughout', () => ({ at: T0 }), /line 5: at: 5 snapshots in a row/],
  ['the newest line first', (n) => snapshotAt(100 - 2 * n), /line 2: at: .* backwards/],
  ['two lines swapped', (n) => snapshotAt(2 * (n ^ Number(n > 3))), /line 6: at: .* backwards/],
  ['times that count down', (n) => ({ at: T0 - 2000 * n }), /line 3: at: .* backwards/],
  ['a step back with no counter', (n) => ({ at: T0 + 2000 * (n % 4), cpu: null }), /line 5: at: .* backwards/],
  ['a start in seconds', processes({ startedAt: T0 / 1000 }), /line 1: startedAt of process 7: .* seconds/],
  ['activity in seconds', () => ({ sessions: [{ pid: 7, client: 'codex', lastActiveAt: 17e8 }] }), /lastActiveAt/],
  ['RAM in KiB', () => ({ host: { ...MACHINE, ramBytes: 16 * MiB } }), /line 1: host.ramBytes: .* sizes are bytes/],
  ['memory in KiB', memory(15 * MiB, MiB), /line 1: memory: .* do not make up host.ramBytes/],
  ['use as a percentage', memory(97, GiB / 2), /line 1: memory: usedBytes 97/],
  ['more available than there is', memory(GiB, 20 * GiB), /line 1: memory: /],
  ['more used than there is', memory(20 * GiB, 0), /line 1: memory: /],
  ['a disk in GiB', () => ({ disk: { totalBytes: 400, freeBytes: 1 } }), /line 1: disk.totalBytes/],
  ['more free than the disk has', () => ({ disk: { totalBytes: GiB, freeBytes: 9 * GiB } }), /line 1: disk.freeBytes/],
  ['processes in MiB', processes({ memoryBytes: 2 * KiB }), /line 1: memoryBytes of process 7: 2048 is less/],
])('refuses %s', async (_, change, message) => {
  await expect(countOf(change)).rejects.toThrow(message);
});

test.each([
  ['a clock that was set back', (n, { at }) => ({ at: n > 3 ? at - 3_600_000 : at })],
  ['a sleep', (n, { at }) => ({ at: n > 3 ? at + 86_400_000 : at })],
  ['milliseconds since the start', (n) => ({ at: 2000 * n })],
  ['two snapshots at a time', (n) => ({ at: T0 + 2000 * Math.floor(n / 2) })],
  ['a recording at 10 ms', (n) => ({ at: T0 + 10 * n })],
  ['a process that holds nothing', processes({ memoryBytes: 0 })],
])('takes %s', async (_, change) => {
  expect(await countOf(change)).toBe(8);
});
