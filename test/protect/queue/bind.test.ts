import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { MiB } from '../../../src/core/units.ts';
import { processTable } from '../../../src/process/table.ts';
import { memoryOf, ProcessTree } from '../../../src/process/tree.ts';
import { findWholeCommands } from '../../../src/protect/queue/bind.ts';
import { Followed } from '../../../src/protect/queue/followed.ts';
import { Signals } from '../../../src/signals/signals.ts';
import { agent, child, observe } from '../../support/snapshots.ts';
import { commandLease } from './builders.ts';

/** Holds 16 MiB, which four forks share. All end with their input. */
const POOL = 'x=$(printf %16777216s .); exec 3<&0; for n in 1 2 3 4; do read line <&3 & done; echo; wait';

test.runIf(process.platform === 'linux')('a followed command counts shared pages once, as a job does', async () => {
  const pool = spawn('/bin/sh', ['-c', POOL]);
  onTestFinished(() => void pool.stdin.end());
  await once(pool.stdout, 'data');
  const family = new ProcessTree(processTable.list());
  const rows = family.withDescendants([family.get(pool.pid)]);
  const members = rows.map(({ pid, ppid, memoryBytes }) => child(pid, process.pid, { ppid, memoryBytes }));
  const { processes } = observe(new Signals(), { processes: [agent(process.pid), ...members] }, 0);

  const followed = new Followed(commandLease());
  followed.commands = findWholeCommands(processes, []);
  expect(followed.commands).toMatchObject([{ bytes: memoryOf(rows) }]);
  followed.measure(0, false);
  const [{ bytes }] = findWholeCommands(processes, [followed]);
  expect(bytes).toBeGreaterThan(16 * MiB);
  expect(bytes).toBeLessThan(memoryOf(rows) / 4);
});
