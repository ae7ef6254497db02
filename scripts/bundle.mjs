// Bundles src/ into dist/, so that an installed copy needs no node_modules and starts quickly.
import { existsSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const common = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20',
  minifyWhitespace: true,
  minifySyntax: true,
  logLevel: 'warning',
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
};

rmSync(`${root}dist`, { recursive: true, force: true });
await Promise.all([
  // The commands are split into chunks, so each loads only what it uses.
  build({
    ...common,
    entryPoints: { main: 'src/cli/main.ts' },
    outdir: 'dist',
    format: 'esm',
    splitting: true,
    banner: { js: 'import{createRequire as __cr}from"node:module";const require=__cr(import.meta.url);' },
  }),
  // The hot paths are single CommonJS files: Node's module loader alone would take most of their time budget.
  build({
    ...common,
    entryPoints: ['check', 'hook', 'statusline']
      .map((name) => ({ in: `src/cli/fast/${name}.ts`, out: name }))
      .filter((entry) => existsSync(`${root}${entry.in}`)),
    outdir: 'dist',
    outExtension: { '.js': '.cjs' },
    format: 'cjs',
    define: { 'import.meta.url': '__moduleUrl' },
    banner: { js: '"use strict";const __moduleUrl=require("node:url").pathToFileURL(__filename).href;' },
  }),
]);
