import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as z from 'zod/mini';
import { stateFile } from '../../src/store/state-file.ts';
import { sandbox } from '../support/sandbox.ts';

const COUNTS = stateFile(z.object({ count: z.number() }));

test('what is written, with its version, is read back', () => {
  const { peaks } = sandbox().home;
  COUNTS.write(peaks, { count: 3 });
  expect(readFileSync(peaks, 'utf8')).toBe('{"v":1,"count":3}');
  expect(COUNTS.read(peaks)).toEqual({ count: 3 });
});

test.for(['', '{"v":1,"cou', 'null', '{"count":3}', '{"v":2,"count":3}', '{"v":1,"count":"3"}'])(
  '%j reads as nothing',
  (text) => {
    const path = join(sandbox().userHome, 'state.json');
    writeFileSync(path, text);
    expect(COUNTS.read(path)).toBeUndefined();
  },
);

test('a write that may fail says whether it did', () => {
  const path = join(sandbox().userHome, 'state.json');
  expect([path, join(path, 'below')].map((to) => COUNTS.tryWrite(to, { count: 1 }))).toEqual([true, false]);
});
