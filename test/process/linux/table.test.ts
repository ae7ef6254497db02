import { chmodSync, readdirSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { LinuxProcessTable } from '../../../src/process/linux/table.ts';
import { tryReadLink } from '../../../src/store/files.ts';
import { startProcess } from '../../support/sandbox.ts';
import { standInLinux } from '../../support/stand-in-linux.ts';
import { until } from '../../support/until.ts';

test.skipIf(process.geteuid() === 0)('ancestors end at one that is hidden, which a read of it reports', async () => {
  const linux = standInLinux();
  const hidden = linux.start(1, ['sshd']);
  const shell = linux.start(hidden, ['bash']);
  linux.change(process.pid, { ppid: shell });
  const table = linux.platform().processes;
  await table.scan();
  const proc = join(linux.root, 'proc');
  renameSync(join(proc, 'self'), join(proc, 'elsewhere'));
  symlinkSync('elsewhere', join(proc, 'self'));
  expect(() => table.readAncestors(process.pid)).toThrow("another PID namespace's");
  symlinkSync(String(process.pid), join(proc, 'link'));
  renameSync(join(proc, 'link'), join(proc, 'self'));
  chmodSync(join(proc, `${hidden}/stat`), 0);
  expect(table.readAncestors(process.pid).map(({ pid }) => pid)).toEqual([shell]);
  expect(() => table.read([hidden])).toThrow('EACCES');
});

describe.runIf(process.platform === 'linux')('on this machine', () => {
  test('arguments and environment are read whole, however long', async () => {
    const long = 'x'.repeat(100_000);
    const env = { A: long, B: long, C: long, LAST: 'é' };
    const child = startProcess('/bin/sh', ['-c', 'echo up; read line', long, long, '-p'], { env, stdio: 'pipe' });
    await until('it to run', () => child.output());
    const table = new LinuxProcessTable();
    expect(table.readArguments(child.pid).argv.slice(3)).toEqual([long, long, '-p']);
    expect(Buffer.from(table.readVariable(child.pid, 'LAST'), 'latin1').toString()).toBe('é');
  });

  test('a file is kept open only for a process that is scanned again, and only while it lives', async () => {
    const [child, other] = [1, 2].map(() => startProcess('sleep', ['60']));
    const isKeptOpen = ({ pid }) =>
      readdirSync('/proc/self/fd').some((fd) => tryReadLink(`/proc/self/fd/${fd}`)?.startsWith(`/proc/${pid}/stat`));
    const table = new LinuxProcessTable();
    onTestFinished(() => table.close());
    table.list();
    await table.scan();
    expect(isKeptOpen(child)).toBe(false);
    await table.scan();
    expect(isKeptOpen(child)).toBe(true);
    child.kill();
    await child.exited;
    expect((await table.scan()).map(({ pid }) => pid)).not.toContain(child.pid);
    expect([child, other].map(isKeptOpen)).toEqual([false, true]);
    table.close();
    expect(isKeptOpen(other)).toBe(false);
  });
});
