import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { needs } from './support/needs.ts';
import { inPidNamespace } from './support/pid-namespace.mjs';

test('a test file can see, and so signal, only itself and its PID 1', (context) => {
  needs(context, inPidNamespace().length > 0, 'PID namespaces');
  expect(readdirSync('/proc').filter(Number).map(Number)).toEqual([1, process.pid]);
});
