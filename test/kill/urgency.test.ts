import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MiB } from '../../src/core/units.ts';
import { watchUrgency } from '../../src/kill/urgency.ts';
import { tempFolder } from '../support/sandbox.ts';

const STEADY = { hasGrown: false, hasNewFile: true };

test('a save is waited for until the flood goes on', () => {
  const log = join(tempFolder(), 'log');
  writeFileSync(log, '');
  const isUrgent = watchUrgency([log]);
  const after = (bytes) => appendFileSync(log, Buffer.alloc(bytes)) ?? isUrgent(STEADY);
  expect([after(2 * MiB), after(1000), after(2 * MiB)]).toEqual([false, false, true]);
});

test('a flood that cannot be measured is not waited for', () => {
  expect(watchUrgency([join(tempFolder(), 'deleted')])(STEADY)).toBe(true);
});
