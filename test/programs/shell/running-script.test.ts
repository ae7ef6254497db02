import { once } from 'node:events';
import { renameSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hasStepsAfter } from '../../../src/programs/shell/next-steps.ts';
import { readRunningScript } from '../../../src/programs/shell/running-script.ts';
import { startProcess, tempFolder } from '../../support/sandbox.ts';

const STEP = 'echo up; dd count=1';
const LATER = new Date(Date.now() + 3_600_000);

function edit(path) {
  writeFileSync(path, `${STEP}\n`);
  utimesSync(path, LATER, LATER);
}

function replace(path) {
  edit(`${path}.new`);
  renameSync(`${path}.new`, path);
}

test.each([
  ['is left as it is', '', () => {}, false],
  ['is edited', '; rm input', edit, true],
  ['is replaced, as by a checkout', '; rm input', replace, true],
])('a script that %s while it runs is judged by what its shell may have read', async (_, rest, change, expected) => {
  const cwd = tempFolder();
  const path = join(cwd, 'job.sh');
  writeFileSync(path, `${STEP}${rest}\n`);
  const shell = startProcess('bash', [path], { cwd, stdio: 'pipe' });
  await once(shell.stdout, 'data');
  change(path);
  expect(hasStepsAfter(readRunningScript(shell.pid).text, ['dd', 'count=1'], [])).toBe(expected);
});
