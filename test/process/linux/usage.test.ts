import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MiB } from '../../../src/core/units.ts';
import { readUsage } from '../../../src/process/linux/usage.ts';
import { writeAtomically } from '../../../src/store/files.ts';
import { tempFolder } from '../../support/sandbox.ts';

test.each([
  ['the child of a vfork adds nothing', { own: 200, shared: 0, ageMs: 0 }, 200],
  ['a new fork adds its half', { own: 0, shared: 200, ageMs: 0 }, 200],
  ['a fork that has long held as much as its parent adds that', { own: 200, shared: 0, ageMs: 60_000 }, 400],
])('%s', (_, { own, shared, ageMs }, expected) => {
  const proc = tempFolder();
  const rollup = `Pss_Anon: ${(own + shared / 2) << 10} kB\nShared_Dirty: ${shared << 10} kB\nPrivate_Dirty: ${own << 10} kB\n`;
  for (const pid of [10, 11]) writeAtomically(join(proc, `${pid}/smaps_rollup`), `rollup\n${rollup}`);
  const tree = [
    { pid: 10, ppid: 1, startedAt: 0 },
    { pid: 11, ppid: 10, startedAt: Date.now() - ageMs, isFork: true },
  ];
  expect(readUsage(proc, tree).bytes).toBe(expected * MiB);
});
