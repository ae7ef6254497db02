import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { replaceBuild } from '../scripts/replace-build.mjs';
import { tempFolder } from './support/sandbox.ts';

const chunk = (number) => `chunk-${String(number).padStart(8, '0')}.js`;
const build = (numbers) => [
  { path: 'main.js', text: `${numbers}` },
  ...numbers.map((n) => ({ path: chunk(n), text: 'x' })),
];

test("a rebuild keeps the last build's chunks, and lists them as no part of the package", () => {
  const dist = tempFolder();
  replaceBuild(dist, build([1, 2]));
  replaceBuild(dist, build([2, 3]));
  expect(readdirSync(dist)).toEqual(['.npmignore', chunk(1), chunk(2), chunk(3), 'main.js']);
  expect(readFileSync(join(dist, '.npmignore'), 'utf8')).toBe(chunk(1));
  expect(readFileSync(join(dist, 'main.js'), 'utf8')).toBe('2,3');
});

test('past the bound, the chunks that were retired first go', () => {
  const dist = tempFolder();
  const many = Array.from({ length: 300 }, (_, index) => index + 2);
  for (const numbers of [[1], many, []]) replaceBuild(dist, build(numbers));
  expect(readdirSync(dist)).toEqual(['.npmignore', ...many.map(chunk), 'main.js']);
});
