import { execFileSync } from 'node:child_process';
import { appendFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as z from 'zod/mini';
import { appendJsonLine, readJsonLines } from '../../src/store/log-file.ts';
import { tempFolder } from '../support/sandbox.ts';

const numbersIn = (path) => readJsonLines(path, z.object({ n: z.number() })).map(({ n }) => n);

test('a line that is torn, or of another shape, costs only itself', () => {
  const path = join(tempFolder(), 'new', 'log');
  appendJsonLine(path, { n: 1 }, 1000);
  appendJsonLine(path, { n: 'two' }, 1000);
  appendFileSync(path, '{"n":');
  appendJsonLine(path, { n: 4 }, 1000);
  expect(numbersIn(path)).toEqual([1, 4]);
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

test('past its bound a log loses its oldest lines', () => {
  const path = join(tempFolder(), 'log');
  for (let n = 0; n < 10; n++) appendJsonLine(path, { n }, 40);
  expect(numbersIn(path)).toEqual([6, 7, 8, 9]);
});

test("a named pipe in the log's place holds up neither writer nor reader", () => {
  const path = join(tempFolder(), 'log');
  execFileSync('mkfifo', [path]);
  appendJsonLine(path, { n: 1 }, 1000);
  expect(numbersIn(path)).toEqual([]);
});
