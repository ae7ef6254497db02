// Bundles test/bench and runs it, where it can, in a PID namespace: the benchmark then decides how many processes
// there are, and all that it started ends with it.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { inPidNamespace } from '../test/support/pid-namespace.mjs';

if (process.platform !== 'linux') {
  console.error('The benchmark reads /proc, so it needs Linux.');
  process.exit(64);
}

const root = fileURLToPath(new URL('..', import.meta.url));
await build({
  absWorkingDir: root,
  entryPoints: ['test/bench/main.ts', 'test/bench/workers/*.ts'],
  entryNames: 'bench-[name]',
  outdir: '.cache',
  bundle: true,
  platform: 'node',
  format: 'esm',
  external: ['vitest'],
  // The CommonJS libraries that are bundled require parts of Node.
  banner: { js: 'import{createRequire as __cr}from"node:module";const require=__cr(import.meta.url);' },
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  logLevel: 'warning',
});

const [file, ...args] = [
  ...inPidNamespace(),
  process.execPath,
  `${root}.cache/bench-main.js`,
  ...process.argv.slice(2),
];

// Made and removed here, so that Ctrl-C leaves nothing behind.
const [onDisk, inMemory] = [tmpdir(), '/dev/shm'].map((folder) => mkdtempSync(join(folder, 'mp-bench-')));
symlinkSync(inMemory, join(onDisk, 'in-memory'));
process.on('SIGINT', () => {});
process.exitCode = spawnSync(file, args, { stdio: 'inherit', env: { ...process.env, TMPDIR: onDisk } }).status ?? 1;
for (const folder of [onDisk, inMemory]) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
