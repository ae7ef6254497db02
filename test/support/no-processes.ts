// Runs before each test file that shares its worker, and so its PID namespace: it may start and signal no process.

import childProcess from 'node:child_process';
import { syncBuiltinESMExports } from 'node:module';
import { afterAll, expect, vi } from 'vitest';

const env = { ...process.env };
const tried = [];

function refuse(what) {
  tried.push(what);
  throw new Error(`a file that shares its worker cannot ${what}`);
}

const kill = process.kill;
process.kill = (pid, signal) => (signal === 0 ? kill(pid, 0) : refuse(`signal ${pid}`));
childProcess.ChildProcess.prototype.spawn = ({ file }) => refuse(`start ${file}`);
for (const name of ['spawnSync', 'execSync', 'execFileSync']) childProcess[name] = (file) => refuse(`start ${file}`);
syncBuiltinESMExports();

afterAll(() => {
  process.kill = kill;
  vi.useRealTimers();
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  // The code under test may have caught the refusal.
  expect(tried, 'give this file a worker of its own, in test/support/shared-files.mjs').toEqual([]);
});
