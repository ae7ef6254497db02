import { expect, test } from 'vitest';
import { lostFrom } from '../../src/core/lists.ts';

test.each([
  ['abcd', 'abcd', ''],
  ['abcd', 'acx', 'bd'],
  ['abcd', 'xabd', 'c'],
  ['abcd', 'dca', 'b'],
  ['ab', '', 'ab'],
  ['', 'ab', ''],
])('from "%s" to "%s", "%s" is lost', (before, now, lost) => {
  expect(lostFrom([...before], [...now]).join('')).toBe(lost);
});
