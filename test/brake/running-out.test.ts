import { expect, test } from 'vitest';
import { watchRunningOut } from '../../src/brake/running-out.ts';

test.each([
  ['a buffer that fits', [80, 30, 29, 31], [false, false, false]],
  ['a fall that goes on below half the floor', [80, 45, 38, 30], [false, false, true]],
  ['a fall far above the floor', [9000, 8000, 7000, 6000], [false, false, false]],
  ['a fall that one more look would miss', [9000, 1000, 600, 200], [false, false, true]],
])('%s', (_, readings, expected) => {
  const left = [...readings];
  const isRunningOut = watchRunningOut(() => left.shift(), 100);
  expect(expected.map(isRunningOut)).toEqual(expected);
});
