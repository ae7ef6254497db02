import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { GiB, MiB } from '../../src/core/units.ts';
import { watchUrgency } from '../../src/kill/urgency.ts';
import { readMachineRoom } from '../../src/probe/machine-room.ts';
import { tempFolder } from '../support/sandbox.ts';

const STEADY = { grownBytes: 0, hasNewFile: true };

test('only a visible save may take more than is then left', () => {
  const most = 2 * readMachineRoom().ramBytes;
  const isUrgent = (grownBytes, hasNewFile) => watchUrgency([])({ grownBytes, hasNewFile });
  expect([isUrgent(16 * MiB, false), isUrgent(most, true), isUrgent(most, false)]).toEqual([false, false, true]);
});

test('a flood is waited for until it has taken much of its volume, even if its folder has gone', () => {
  const log = join(tempFolder(), 'log');
  writeFileSync(log, '');
  const isUrgent = watchUrgency([log, join(tempFolder(), 'gone/log')]);
  // A sparse file takes no room.
  const after = (bytes) => truncateSync(log, bytes) ?? isUrgent(STEADY);
  expect([after(MiB), after(8000 * GiB)]).toEqual([false, true]);
});
