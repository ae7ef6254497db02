import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { withFittingShell } from '../../../src/admission/batch/job-command.ts';

test.for([
  ['{ sleep .2; echo first; } &>/dev/null && jobs', ''],
  ['pushd /usr >/dev/null; pwd', '/usr\n'],
  ['echo a{,.bak}; [[ a == a ]] && echo same', 'a a.bak\nsame\n'],
  ['(. ./missing; echo on) 2>/dev/null || echo stopped', 'stopped\n'],
  ['printenv DRY-RUN', 'true\n'],
])('the line %s means what it does on a Mac', ([line, expected]) => {
  const [shell, ...words] = withFittingShell({ argv: ['/bin/sh', '-c', line], isLine: true });
  expect(`${execFileSync(shell, words, { env: { ...process.env, 'DRY-RUN': 'true' } })}`).toBe(expected);
});
