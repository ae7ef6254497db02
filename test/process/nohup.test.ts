import { expect, test } from 'vitest';
import { readProcess } from '../../src/process/identity.ts';
import { hasOutputOffTerminal, isInBackgroundUnderNohup, isUnderNohup } from '../../src/process/nohup.ts';
import { startProcess } from '../support/sandbox.ts';
import { until } from '../support/until.ts';

const onLinux = test.runIf(process.platform === 'linux');

onLinux.for([
  ['USR1', false, false],
  ['HUP', true, false],
  ['HUP INT', true, true],
  ['HUP INT TERM', false, false],
])('a process that ignores %s is under nohup: %s, and in the background: %s', async ([ignored, ...expected]) => {
  const { pid } = startProcess('sh', ['-c', `trap '' ${ignored}; exec sleep 60`]);
  await until('the exec', () => readProcess(pid).name === 'sleep');
  expect([isUnderNohup(pid), isInBackgroundUnderNohup(pid)]).toEqual(expected);
});

onLinux('output is off the terminal when it goes anywhere else', async () => {
  const { pid } = startProcess('sh', ['-c', 'exec sleep 60 >/dev/null']);
  await until('the exec', () => readProcess(pid).name === 'sleep');
  expect(['/dev/null', '/dev/pts/3'].map((terminal) => hasOutputOffTerminal(pid, terminal))).toEqual([false, true]);
});
