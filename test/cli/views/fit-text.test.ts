import { expect, test } from 'vitest';
import { clipped, padded, widthOf, wrapped } from '../../../src/cli/views/fit-text.ts';
import { painter } from '../../../src/cli/views/paint.ts';

const paint = painter(true);

test.each([
  ['shop', 4],
  ['商店', 4],
  ['프로젝트', 8],
  ['ｼｮｯﾌﾟ', 5],
  ['cafe\u0301', 4],
  ['🚀', 2],
  ['👩‍💻', 2],
  ['🇯🇵', 2],
  ['● ▲■█▁─└×≥…·•', 13],
  [paint('RED', '商店'), 4],
  [paint('faint', '── a'), 4],
])('%s takes %i cells', (text, cells) => {
  expect(widthOf(text)).toBe(cells);
  expect(padded(text, cells + 2)).toBe(`${text}  `);
});

test('a cut splits no wide letter or emoji, and ends the colour', () => {
  expect(clipped('商店商店', 8)).toBe('商店商店');
  expect(clipped('商店商店', 6)).toBe('商店…');
  expect(clipped('a🚀🚀🚀', 5)).toBe('a🚀…');
  expect(clipped('a👩‍💻bcd', 5)).toBe('a👩‍💻b…');
  expect(clipped(`${paint('RED', 'abcdef')}gh`, 4)).toBe('\x1b[1m\x1b[31mabc…\x1b[39m\x1b[22m');
});

test('text is wrapped by its cells, and around its commands', () => {
  expect(wrapped('1. ', 'now  run `a b c` ok', 13)).toEqual(['1. now  run', '   `a b c` ok']);
  expect(wrapped('- ', '商店 商店 🚀 ok', 11)).toEqual(['- 商店 商店', '  🚀 ok']);
  expect(wrapped('- ', 'longer-than-the-line ok', 10)).toEqual(['- longer-than-the-line', '  ok']);
  expect(wrapped('- ', '', 10)).toEqual([]);
});
