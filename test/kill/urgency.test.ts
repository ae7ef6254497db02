import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MiB } from '../../src/core/units.ts';
import { watchUrgency } from '../../src/kill/urgency.ts';
import { readMachineRoom } from '../../src/probe/machine-room.ts';
import { tempFolder } from '../support/sandbox.ts';

const after = (grownBytes) => ({ grownBytes, hasNewFile: true });

test('a save may take a buffer, but not more than is then left', () => {
  const sizes = [0, 16 * MiB, 2 * readMachineRoom().ramBytes];
  expect(sizes.map((bytes) => watchUrgency([])(after(bytes)))).toEqual([false, false, true]);
});

test('a flood is waited for while its volume has room, even if the file is deleted, and not where that cannot be measured', () => {
  const paths = ['deleted', 'gone/log'].map((name) => join(tempFolder(), name));
  expect(paths.map((path) => watchUrgency([path])(after(0)))).toEqual([false, true]);
});
