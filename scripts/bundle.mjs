// Bundles src/ into dist/, so that an installed copy needs no node_modules and starts quickly.
import { fileURLToPath } from 'node:url';
import { replaceBuild } from './replace-build.mjs';

const { build } = await import('esbuild').catch((error) => {
  console.error(error.message);
  console.error('In a checkout, run: npm ci');
  process.exit(1);
});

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
const commonJs = {
  ...common,
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  // The hook runs from a compile cache, where a native `import()` cannot work.
  supported: { 'dynamic-import': false },
};

const hotPath = {
  ...commonJs,
  define: { 'import.meta.url': '__moduleUrl.href' },
  // A getter, since most calls never ask.
  banner: {
    js: '"use strict";const __moduleUrl={get href(){return require("node:url").pathToFileURL(__filename).href}};',
  },
  alias: { ...common.alias, yaml: './yaml.cjs' },
  external: ['./yaml.cjs'],
};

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
  build({ ...hotPath, entryPoints: ['src/cli/entries/*.ts'] }),
  // Kept apart from them, since Node would have to scan it even where there is no config.yaml.
  build({ ...commonJs, entryPoints: { yaml: 'yaml' } }),
]);

replaceBuild(
  `${root}dist`,
  builds.flatMap(({ outputFiles }) => outputFiles),
);
