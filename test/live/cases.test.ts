// Runs every script in the folders beside this file. Each is one case with real processes, in namespaces of its own.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { test } from 'vitest';
import { installedPath } from '../../src/store/installation.ts';
import { needs, needsProgram } from '../support/needs.ts';

const folder = installedPath('test/live');
const cases = readdirSync(folder, { recursive: true }).filter((path) => /\/.*\.sh$/.test(path));

test.concurrent.for(cases.sort())('%s', async (path, context) => {
  needs(context, process.platform === 'linux' && process.geteuid() === 0, 'root on Linux');
  for (const program of ['unshare', 'ip', 'python3', 'curl', 'netdata', 'tmux']) needsProgram(context, program);
  const options = { cwd: installedPath('.'), stdin: 'ignore', all: true, reject: false };
  const { all, exitCode } = await execa('bash', [join(folder, path)], options);
  context.expect({ exitCode, last: all.match(/^(ok|FAULT|SET-UP FAILED):/gm)?.at(-1) }, all).toEqual({
    exitCode: 0,
    last: 'ok:',
  });
});
