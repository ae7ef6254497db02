import { expect, test } from 'vitest';
import { parseConsole } from './boot.mjs';
import { fastestFall, lossesOf, parseTrace } from './losses.mjs';

const memory = (seconds, mib) =>
  `  gauge-97  [000] .....  ${seconds.toFixed(6)}: tracing_mark_write: memory ${mib * 1024} 0`;
const signal = (seconds, sender, number, program, pid, code = 0) =>
  `  ${sender}-96  [000] dN.1.  ${seconds.toFixed(6)}: signal_generate: sig=${number} errno=0 code=${code} comm=${program} pid=${pid} grp=1 res=0`;
const told = (seconds, event, facts = {}) =>
  `[ ${seconds.toFixed(6)}] bench ${JSON.stringify({ event, at: 1e6 + seconds * 1000, ...facts })}`;

const GUARD = { signals: ['STOP'], mibAboveBar: ({ availableMib }) => availableMib - 100 };

function judge(lines, trace, isFinished = true) {
  const events = parseConsole([told(1, 'began'), ...lines, told(31, 'ended', { isFinished })].join('\n'));
  return lossesOf(events, parseTrace(trace), GUARD);
}

test('a kill is put down to the kernel, the guard or neither, and is counted once', () => {
  const losses = judge(
    ['[ 5.000000] Out of memory: Killed process 10 (code) total-vm:1kB'],
    [
      signal(5, 'jest-worker', 9, 'code', 10, 128),
      signal(6, 'node', 15, 'tsc', 11),
      signal(7, 'node', 9, 'tsc', 11),
      signal(8, 'jest', 15, 'jest-worker', 12),
      signal(8, 'jest-worker', 15, 'jest-worker', 12, -6),
    ],
  );
  expect(losses).toMatchObject({ oomKilled: ['code'], guardKilled: ['tsc'], finishSeconds: 30 });
});

test('wanted work that has not finished at the limit is lost', () => {
  const wanted = ['job', 'build'].map((work) => told(2, 'wanted', { work }));
  const losses = judge([...wanted, told(3, 'done', { work: 'job' }), told(4, 'lost', { work: 'editor' })], [], false);
  expect(losses).toMatchObject({ lost: ['editor', 'build'], finishSeconds: undefined });
});

test.each([
  ['counts from the first dip', [memory(2, 90), memory(3, 110), memory(4, 80)], { seconds: 3 }],
  ['may come before the bar', [memory(4, 130), memory(6, 80)], { seconds: 0, spareMib: 30 }],
])('a reaction %s', (_, readings, reaction) => {
  expect(judge([], [...readings, signal(5, 'node', 19, 'tsc', 11)]).reaction).toEqual(reaction);
});

test('a bar that is passed without a signal is a reaction that never came', () => {
  expect(judge([], [memory(2, 90)]).reaction).toEqual({ seconds: Number.POSITIVE_INFINITY });
  expect(judge([], [memory(2, 110)]).reaction).toBeUndefined();
});

test('a rate is that of the fastest span', () => {
  const { readings } = parseTrace([memory(1, 900), memory(2, 850), memory(3, 650), memory(4, 900)]);
  expect(fastestFall(readings, 1)).toBe(200);
});
