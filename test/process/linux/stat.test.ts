import { expect, test } from 'vitest';
import { essenceOfStat, factsOf, parseProcStat, processName } from '../../../src/process/linux/stat.ts';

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

test('only page faults, the times of children and the last core are left out of the essence of a line', () => {
  const numbers = Array.from({ length: 50 }, (_, index) => index + 3);
  const essenceWith = (changed) => essenceOfStat(`7 (a) 1 b) ${numbers.map((n) => (n === changed ? 0 : n)).join(' ')}`);
  expect(numbers.filter((n) => essenceWith(n) === essenceWith(0))).toEqual([10, 11, 12, 13, 16, 17, 39]);
  expect(essenceOfStat('7 (a) S 1')).not.toBe(essenceOfStat('7 (b) S 1'));
});
