import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isShell, isTidyTool } from '../../../src/admission/job/programs.ts';
import { readProcess } from '../../../src/process/identity.ts';
import { classify } from '../../../src/programs/classify.ts';
import { sandbox, startProcess } from '../../support/sandbox.ts';

test.runIf(process.platform === 'linux')('knows a shell whose executable has another name, as on Alpine', () => {
  const file = join(sandbox().userHome, 'busybox');
  copyFileSync('/bin/bash', file);
  const started = ['/bin/sh', 'awk'].map((argv0) => startProcess(file, ['-c', 'sleep 2; :'], { argv0 }));
  expect(started.map(({ pid }) => isShell(readProcess(pid)))).toEqual([true, false]);
});

test("knows Apple's make by the name that it runs as", () => {
  expect(classify({ executable: '', argv: ['gnumake', 'all'] })).toMatchObject({ kind: 'build', tool: 'make' });
  expect(['gnumake', 'git', 'cmake'].map((name) => isTidyTool({ name }))).toEqual([true, true, false]);
});
