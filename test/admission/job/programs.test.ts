import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isShell } from '../../../src/admission/job/programs.ts';
import { readProcess } from '../../../src/process/identity.ts';
import { sandbox, startProcess } from '../../support/sandbox.ts';

test.runIf(process.platform === 'linux')('knows a shell whose executable has another name, as on Alpine', () => {
  const file = join(sandbox().userHome, 'busybox');
  copyFileSync('/bin/bash', file);
  const started = ['/bin/sh', 'awk'].map((argv0) => startProcess(file, ['-c', 'sleep 2; :'], { argv0 }));
  expect(started.map(({ pid }) => isShell(readProcess(pid)))).toEqual([true, false]);
});
