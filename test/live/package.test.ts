import { cpSync, existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { installedPath } from '../../src/store/installation.ts';
import { installBox } from '../support/install-box.ts';
import { runMainJob } from '../support/main-job.ts';
import { needsProgram } from '../support/needs.ts';
import { tempFolder } from '../support/sandbox.ts';

const TIMEOUT_MS = 600_000;

/** With the user's own npm settings and cache, which `npm ci` has just filled. */
function npm(args, cwd) {
  const env = { HOME: userInfo().homedir };
  return execa('npm', [...args, '--silent', '--prefer-offline', '--no-audit', '--no-update-notifier'], { cwd, env });
}

/** Returns the installation's folder. */
async function installGlobally(source, folder = tempFolder()) {
  const prefix = join(folder, 'a prefix');
  await npm(['install', '--global', '--prefix', prefix, source], folder);

  const box = installBox();
  const installed = (...args) => execa(join(prefix, 'bin/mac-pressure'), args, { env: box.env, reject: false });
  await installed('install', '--no-service', '--client', 'claude');
  expect((await installed('doctor')).stdout).toMatch(/^ok +claude.hooks +the hook answers$/m);
  return join(prefix, 'lib/node_modules/mac-pressure');
}

test('the tarball holds all that it needs, and runs the main job', { timeout: TIMEOUT_MS }, async (context) => {
  const folder = tempFolder();
  const { stdout: tarball } = await npm(['pack', installedPath()], folder);
  const installation = await installGlobally(`./${tarball}`, folder);
  const entries = readdirSync(installation);
  expect(entries).toEqual(expect.arrayContaining(['.claude-plugin', 'schemas', 'netdata']));
  expect(entries.filter((name) => ['node_modules', 'src', 'test'].includes(name))).toEqual([]);
  await runMainJob(context, 'builtin', installation);
});

test('a local git URL installs, and runs the main job on Netdata', { timeout: TIMEOUT_MS }, async (context) => {
  const git = needsProgram(context, 'git');
  const repository = join(tempFolder(), 'repository');
  mkdirSync(repository);
  // The files as they are now, committed or not.
  const unwanted = ['.cache', '.git', 'node_modules', 'dist', 'test', 'reports', '.stryker-tmp'];
  for (const name of readdirSync(installedPath()).filter((entry) => !unwanted.includes(entry))) {
    cpSync(installedPath(name), join(repository, name), { recursive: true });
  }
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];
  for (const args of [['init'], ['add', '.'], [...author, 'commit', '-m', 'Add all']]) {
    await execa(git, args, { cwd: repository });
  }

  const installation = await installGlobally(`git+file://${repository}`);
  rmSync(repository, { recursive: true });
  expect(existsSync(join(installation, 'dist/main.js'))).toBe(true);
  await runMainJob(context, 'netdata', installation);
});
