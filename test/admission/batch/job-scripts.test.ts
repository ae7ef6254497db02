import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { reopensOutput } from '../../../src/admission/batch/job-scripts.ts';
import { tempFolder } from '../../support/sandbox.ts';

const FILES = {
  'ci/all.sh': '. "$(dirname "$0")/lib.sh"',
  'ci/lib.sh': 'warn() { echo "$1" >/dev/stderr; }',
  'loop.sh': 'echo again >&2; sh loop.sh',
  Makefile: 'all:\n\tci/all.sh',
  'package.json': '{ "scripts": { "test": "vitest" } }',
  program: '\0/dev/stderr',
};

test.for([
  ['date | tee /dev/stdout', true],
  ['date >/proc/$$/fd/2', true],
  ['bash ci/all.sh', true],
  ['make -j4', true],
  ['lib.sh', true],
  ['npm test', false],
  ['sh loop.sh', false],
  ['./program ci /dev/zero /dev/fd/10', false],
])('%s: %s', ([line, expected]) => {
  const folder = tempFolder();
  mkdirSync(join(folder, 'ci'));
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(folder, name), text, { mode: 0o755 });
  vi.stubEnv('PATH', join(folder, 'ci'));
  expect(reopensOutput(['/bin/sh', '-c', line], folder)).toBe(expected);
  vi.unstubAllEnvs();
});
