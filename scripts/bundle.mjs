// Bundles src/ into dist/, so that an installed copy needs no node_modules and starts quickly.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { replaceBuild } from './replace-build.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const common = {
  absWorkingDir: root,
  outdir: 'dist',
  write: false,
  bundle: true,
  platform: 'node',
  target: 'node20',
  minifyWhitespace: true,
  minifySyntax: true,
  logLevel: 'warning',
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
};
const commonJs = { ...common, format: 'cjs', outExtension: { '.js': '.cjs' } };

const builds = await Promise.all([
  // The commands are split into chunks, so each loads only what it uses.
  build({
    ...common,
    entryPoints: { main: 'src/cli/main.ts' },
    format: 'esm',
    splitting: true,
    banner: { js: 'import{createRequire as __cr}from"node:module";const require=__cr(import.meta.url);' },
  }),
  // The hot paths are single CommonJS files: Node's module loader alone would take most of their time budget.
  build({
    ...commonJs,
    entryPoints: ['src/cli/fast/*.ts'],
    define: { 'import.meta.url': '__moduleUrl' },
    banner: { js: '"use strict";const __moduleUrl=require("node:url").pathToFileURL(__filename).href;' },
    alias: { ...common.alias, yaml: './yaml.cjs' },
    external: ['./*.cjs'],
  }),
  // Kept apart from them, since Node would have to scan it even where there is no config.yaml.
  build({ ...commonJs, entryPoints: { yaml: 'yaml' } }),
]);

replaceBuild(
  `${root}dist`,
  builds.flatMap(({ outputFiles }) => outputFiles),
);
