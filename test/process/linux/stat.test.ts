import { expect, test } from 'vitest';
import { factsOf, parseProcStat, processName } from '../../../src/process/linux/stat.ts';

test.for([
  ['S', 1, false],
  ['Z', 1, true],
  ['X', 1, true],
  ['Z', 2, false],
])('a process in state %s with %d threads is a zombie: %s', ([state, threads, zombie]) => {
  const stat = parseProcStat(`7 (worker) ${state} 1 7 7 0 -1 4194304 0 0 0 0 5 5 0 0 20 0 ${threads} 0 900 0 0`);
  const boot = { boot: 'b', pidNamespace: 'n', bootedAt: 0 };
  expect(factsOf(7, stat, 'Uid:\t0\t0\n', '', boot).zombie).toBe(zombie);
});

test.each([
  ['npm exec s3cret', '/usr/bin/node', 'npm'],
  ['MainThread', '/usr/bin/node', 'node'],
  ['node-MainThread', '', 'node-MainThread'],
  ['tmux: server', '/usr/bin/tmux', 'tmux'],
  ['job --key=s3cre', '/usr/bin/python3', 'job'],
  ['My Notes', '/opt/My Notes', 'My Notes'],
])('%s is named', (kernelName, executable, name) => {
  expect(processName(kernelName, executable)).toBe(name);
});
