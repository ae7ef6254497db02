import { expect, test } from 'vitest';
import { findHiddenNohup } from '../../../src/admission/job/hidden-nohup.ts';
import { processTable } from '../../../src/process/table.ts';
import { startProcess } from '../../support/sandbox.ts';
import { until } from '../../support/until.ts';

test.runIf(process.platform === 'linux').for([
  ['sh', 'nohup NODE a & NODE b; true', ['a']],
  ['sh', 'NODE a & NODE b; true', []],
  ['sh', 'nohup true; NODE a | NODE b; true', []],
  ['sh', '(nohup NODE a &); NODE b; true', ['a']],
  ['bash', 'nice nohup NODE a & NODE b', ['a']],
  ['bash', 'NODE a & nohup NODE b & wait', ['b']],
])('in %s -c "%s", these may be in the background under nohup: %s', async ([shell, line, expected]) => {
  const script = line.replaceAll('NODE', `"${process.execPath}" -e "setTimeout(() => {}, 2e4)"`);
  const { pid } = startProcess(shell, ['-c', script], { detached: true });
  const look = () => processTable.list().filter(({ pgid, zombie }) => pgid === pid && !zombie);
  await until('both programs', () => look().filter(({ executable }) => executable === process.execPath).length === 2);
  const found = findHiddenNohup(look(), pid).map((row) => processTable.readArguments(row.pid).argv.at(-1));
  process.kill(-pid, 'SIGKILL');
  expect(found).toEqual(expected);
});
