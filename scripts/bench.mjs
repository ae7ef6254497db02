// Bundles test/bench and runs it, where it can, in a PID namespace: the benchmark then decides how many processes
// there are, and all that it started ends with it.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
await build({
  absWorkingDir: root,
  entryPoints: ['test/bench/main.ts', 'test/bench/workers/*.ts'],
  entryNames: 'bench-[name]',
  outdir: '.cache',
  bundle: true,
  platform: 'node',
  format: 'esm',
  external: ['yaml', 'vitest'],
  logLevel: 'warning',
});

const asUser = process.getuid() === 0 ? [] : ['--map-current-user'];
const unshare = ['unshare', ...asUser, '--pid', '--fork', '--mount-proc', '--kill-child'];
const canUnshare = spawnSync(unshare[0], [...unshare.slice(1), 'true']).status === 0;
const bench = [process.execPath, `${root}.cache/bench-main.js`, ...process.argv.slice(2)];
// The shell stays as PID 1, to reap orphans.
const [file, ...args] = canUnshare ? [...unshare, '/bin/sh', '-c', '"$@"; exit $?', 'sh', ...bench] : bench;
process.exitCode = spawnSync(file, args, { stdio: 'inherit' }).status ?? 1;
