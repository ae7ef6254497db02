import { expect, test } from 'vitest';
import * as z from 'zod/mini';
import { lenient, soundEntries } from '../../src/core/lenient.ts';

const schema = z.object({ name: lenient(z.string()), list: soundEntries(z.number()) });

test.each([
  [
    { name: 'a', list: [0, 'x', null, 2] },
    { name: 'a', list: [0, 2] },
  ],
  [{ name: 7, list: [1] }, { list: [1] }],
  [
    { name: 'a', list: 'x' },
    { name: 'a', list: [] },
  ],
  [{}, { list: [] }],
])('a bad part of %j costs only itself', (value, expected) => expect(schema.parse(value)).toEqual(expected));
