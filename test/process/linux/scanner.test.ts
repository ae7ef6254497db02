import { renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ProcScanner } from '../../../src/process/linux/scanner.ts';
import { standInLinux } from '../../support/stand-in-linux.ts';

/** After a scan of 100 processes, two end, one starts with a thread, and one out of turn. No real PID is this high. */
function turnoverWith(lastPid: string, self = process.pid) {
  const { root, write } = standInLinux(undefined, { 'proc/sys/kernel/ns_last_pid': '5000199\n' });
  const proc = join(root, 'proc');
  const start = (pid: number, exitSignal = 17) =>
    write({
      [`proc/${pid}/stat`]: `${pid} (p${pid}) S 5000100 ${'0 '.repeat(33)}${exitSignal} 0\n`,
      [`proc/${pid}/status`]: 'Uid:\t0\t0\n',
    });
  renameSync(join(proc, 'self'), join(proc, String(self)));
  symlinkSync(String(self), join(proc, 'self'));
  for (let pid = 5000100; pid < 5000200; pid++) start(pid);
  const scanner = new ProcScanner(proc);
  onTestFinished(() => scanner.close());
  scanner.scan();

  for (const pid of [5000150, 5000151]) rmSync(join(proc, String(pid)), { recursive: true });
  start(5000050);
  start(5000201);
  start(5000202, -1);
  write({ 'proc/sys/kernel/ns_last_pid': lastPid });
  const { started, endedPids } = scanner.readTurnover([5000150, 5000160]);
  return { started: started.map(({ name, parentName }) => `${parentName}/${name}`).sort(), endedPids };
}

test('a few new PIDs are tried one by one, and a thread is no process', () => {
  expect(turnoverWith('5000203\n')).toEqual({ started: ['p5000100/p5000201'], endedPids: [5000150] });
});

test.each([
  ['the PIDs have wrapped around', '5000050\n', process.pid],
  ['many were handed out', '5000900\n', process.pid],
  ['the last one is not told', '', process.pid],
  ["/proc is another namespace's", '5000203\n', process.pid + 1000],
])('all are listed when %s', (_, lastPid, self) => {
  expect(turnoverWith(lastPid, self)).toEqual({
    started: ['p5000100/p5000050', 'p5000100/p5000201'],
    endedPids: [5000150, 5000151],
  });
});
