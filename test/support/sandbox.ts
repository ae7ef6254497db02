import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { writeAtomically } from '../../src/store/files.ts';
import { homeAt } from '../../src/store/home.ts';
import { installedPath } from '../../src/store/installation.ts';
import { removeFolder } from './remove-folder.ts';

export const BIN = installedPath('bin/mac-pressure');

/** A folder that is removed when the test ends. */
export function tempFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'mp-')));
  onTestFinished(() => removeFolder(folder));
  return folder;
}

export function bytesUnder(folder) {
  const stats = readdirSync(folder, { recursive: true }).map((name) => statSync(join(folder, name)));
  return stats.reduce((total, entry) => total + (entry.isFile() ? entry.size : 0), 0);
}

/** Starts a process that is ended with the test. `output()` is all that it has printed so far. */
export function startProcess(file, args = [], options = {}) {
  const child = spawn(file, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options });
  let printed = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream?.on('data', (chunk) => {
      printed += chunk;
    });
  }
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    child.kill('SIGCONT');
    child.kill('SIGTERM');
    const force = setTimeout(() => child.kill('SIGKILL'), 5000);
    await exited;
    clearTimeout(force);
  });
  return Object.assign(child, { exited, output: () => printed });
}

export function verdictWith(fields = {}) {
  const at = Date.now();
  const base = { v: 1, light: 'GREEN', at, expiresAt: at + 30_000, engine: 'builtin', source: 'live' };
  return { ...base, reasons: [], culprits: [], blind: [], change: 1, ...fields };
}

/** A temporary HOME, with ways to run the real command in it. */
export function sandbox(extraEnv = {}) {
  const userHome = tempFolder();
  const home = homeAt(join(userHome, '.mac-pressure'));
  const env = { ...process.env, HOME: userHome, ...extraEnv };
  return {
    userHome,
    home,
    env,
    /** Runs to the end, whatever the exit code. */
    run: (args = [], options = {}) => execa(BIN, args, { reject: false, ...options, env: { ...env, ...options.env } }),
    start: (args, options = {}) => startProcess(BIN, args, { ...options, env: { ...env, ...options.env } }),
    writeConfig: (text) => writeAtomically(home.config, text),
    /** Stands in for the monitor. */
    publish(fields) {
      const verdict = verdictWith(fields);
      const seconds = [verdict.at, verdict.expiresAt].map((ms) => Math.floor(ms / 1000));
      writeAtomically(home.verdict, JSON.stringify(verdict));
      writeAtomically(home.light, `${verdict.light} ${seconds.join(' ')} ${verdict.change}\n`);
      return verdict;
    },
  };
}
