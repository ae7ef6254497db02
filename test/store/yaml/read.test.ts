import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as z from 'zod/mini';
import { UserError } from '../../../src/core/errors.ts';
import { openYaml } from '../../../src/store/yaml/read.ts';
import { shapeOf, tidy } from '../../../src/store/yaml/tidy.ts';
import { validate } from '../../../src/store/yaml/validate.ts';
import { tempFolder } from '../../support/sandbox.ts';

const job = z.strictObject({
  run: z.union([z.string(), z.array(z.string())]),
  env: z.optional(z.record(z.string(), z.string())),
  retries: z.optional(z.union([z.string(), z.int()])),
});
const schema = z.strictObject({ jobs: z.array(z.union([z.string(), job])).check(z.minLength(1)) });

async function read(text, folder = tempFolder()) {
  writeFileSync(join(folder, 'jobs.yaml'), text);
  const document = await openYaml(join(folder, 'jobs.yaml'));
  return validate(document, tidy(document, document.value, shapeOf(schema)), schema);
}

test('text stays as it was typed, and the keys of a record keep their case', async () => {
  expect(await read('Jobs:\n- true\n- { Run: [sleep, 1.10], env: { Zip: 007 }, retries: 2 }')).toEqual({
    jobs: ['true', { run: ['sleep', '1.10'], env: { Zip: '007' }, retries: 2 }],
  });
});

test('anchors and merge keys work', async () => {
  expect(await read('jobs:\n- &a { run: x, retries: 1 }\n- { <<: *a, run: y }')).toEqual({
    jobs: [
      { run: 'x', retries: 1 },
      { run: 'y', retries: 1 },
    ],
  });
});

test.each([
  ['', ':1: jobs: missing; use a list'],
  ['jobs: []', ':1: jobs: use at least 1 item(s)'],
  ['jobs:\n- a\n- rnu: b', ':3: jobs[1].rnu: unknown key; did you mean run?'],
  ['jobs:\n- run: a\n  env: x', ':3: jobs[0].env: use indented'],
  ['jobs:\n- run: { a: b }', ':2: jobs[0].run: use text, or use a list'],
  ['jobs: &a\n- *a', ':2: jobs[0]: use text, or use indented'],
])('%j is refused', async (text, message) => {
  await expect(read(text)).rejects.toThrow(`jobs.yaml${message}`);
});

test('a missing file is no document', async () => {
  expect(await openYaml(join(tempFolder(), 'x.yaml'))).toBeUndefined();
});

test('aliases that multiply are refused', async () => {
  const levels = Array.from({ length: 20 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`);
  await expect(read(`a0: &a0 x\n${levels.join('\n')}`)).rejects.toThrow('its aliases repeat too much');
});

test('any text gives a value or bad input', async () => {
  const folder = tempFolder();
  const piece = fc.constantFrom(...'jobs run __proto__ << &a *a !!x : - ? [ ] { } " # , \n \t 1'.split(' '), ' ', ': ');
  await fc.assert(
    fc.asyncProperty(fc.array(piece, { maxLength: 25 }), (pieces) =>
      read(pieces.join(''), folder).then(
        ({ jobs }) => jobs.length > 0,
        (error) => error instanceof UserError,
      ),
    ),
    { numRuns: 300 },
  );
});
