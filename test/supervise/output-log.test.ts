import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeAtomically } from '../../src/store/files.ts';
import { logCommandFor, outputLogs, trimOutputLog } from '../../src/supervise/output-log.ts';
import { sandbox } from '../support/sandbox.ts';

test('ten output logs are kept, and one that outgrows its bound keeps its end', () => {
  const { home } = sandbox();
  for (let year = 2000; year < 2012; year++) writeAtomically(join(home.logs, 'supervise', 'a', `${year}.log`), '');
  logCommandFor(home, 'a');
  const logs = outputLogs(home, 'a');
  expect([logs.length, logs[9].slice(-8)]).toEqual([10, '2003.log']);
  writeFileSync(logs[0], '0123456789');
  trimOutputLog(home, 'a', 10);
  trimOutputLog(home, 'a', 8);
  expect(readFileSync(logs[0], 'utf8')).toBe('6789');
});
