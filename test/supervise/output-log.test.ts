import { appendFileSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MiB } from '../../src/core/units.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { logCommandFor, outputLogs, trimOutputLog } from '../../src/supervise/output-log.ts';
import { sandbox } from '../support/sandbox.ts';

test('ten output logs are kept, and one that outgrows its bound keeps its end', () => {
  const { home } = sandbox();
  for (let year = 2000; year < 2012; year++) writeAtomically(join(home.logs, 'supervise', 'a', `${year}.log`), '');
  logCommandFor(home, 'a');
  const logs = outputLogs(home, 'a');
  expect([logs.length, logs[9].slice(-8)]).toEqual([10, '2003.log']);
  writeFileSync(logs[0], Buffer.alloc(16 * MiB));
  trimOutputLog(home, 'a');
  expect(statSync(logs[0]).size).toBe(16 * MiB);
  appendFileSync(logs[0], 'the end');
  trimOutputLog(home, 'a');
  const kept = readFileSync(logs[0], 'utf8');
  expect([kept.length, kept.slice(-7)]).toEqual([8 * MiB, 'the end']);
});
