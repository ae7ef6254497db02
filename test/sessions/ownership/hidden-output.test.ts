import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { expect, onTestFinished, test } from 'vitest';
import { readIo as readMacIo } from '../../../src/process/darwin/lsof.ts';
import { readIo } from '../../../src/process/linux/open-files.ts';

test.runIf(process.platform === 'linux')('output that is captured, as by pytest, still shows its file', async () => {
  const cwd = realpathSync(mkdtempSync(`${tmpdir()}/output-`));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const shell = spawn('sh', ['-c', ': >input; exec 4<input 5>results.log >capture; rm capture; echo >&2; read _'], {
    cwd,
  });
  await once(shell.stderr, 'data');
  const [io] = (await readIo('/proc', [shell.pid as number])).values();
  shell.stdin.end();
  expect([io.output, io.hiddenOutputs]).toEqual([undefined, [`${cwd}/results.log`]]);
});

test('and so it does on a Mac', async () => {
  const file = (fd: number, links: number, path: string) => `f${fd}\naw\ntREG\nk${links}\nn${path}\n`;
  const listing = `p10\n${file(1, 0, '/tmp/capture')}${file(5, 1, '/work/results.log')}p11\n${file(5, 1, '/work/db')}`;
  const found = await readMacIo({ run: async () => listing }, [10, 11]);
  expect([10, 11].map((pid) => found.get(pid)?.hiddenOutputs)).toEqual([['/work/results.log'], undefined]);
});
