// Bundles src/ into dist/, so that an installed copy needs no node_modules. No bundle loads another, so a new build
// cannot break a process that is running.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const { build } = await import('esbuild').catch((error) => {
  console.error(error.message);
  console.error('In a checkout, run: npm ci');
  process.exit(1);
});

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');

/** main.js holds every command. The launchers in users' homes look for it by that name. */
const ENTRIES = {
  'main.js': 'src/cli/main.ts',
  'check.cjs': 'src/cli/entries/check.ts',
  'close-idle.cjs': 'src/cli/entries/close-idle.ts',
  'hook.cjs': 'src/cli/entries/hook.ts',
  'warning.cjs': 'src/cli/entries/warning.ts',
  'monitor.cjs': 'src/cli/entries/monitor.ts',
  'run.cjs': 'src/cli/entries/run.ts',
  'run-watcher.cjs': 'src/cli/entries/run-watcher.ts',
  'sessions.cjs': 'src/cli/entries/sessions.ts',
};

/** CommonJS has no `import.meta`. It is a getter, since the check never asks. */
const BANNER = '"use strict";const __meta={get url(){return require("node:url").pathToFileURL(__filename).href}};';

/** One character beyond Latin-1 makes V8 keep the whole source at two bytes each. esbuild leaves them in patterns. */
const escapeNonAscii = (code) =>
  code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** Slow to load, and imported by files that every hook holds, though few calls use them. */
const LOADED_AT_FIRST_CALL = /^node:(child_process|crypto|timers\/promises)$/;

/** Only their plain functions can be imported. Libraries other than commander may need more, and get the real thing. */
const lazyParts = {
  name: 'lazy-parts-of-node',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: LOADED_AT_FIRST_CALL, namespace: 'file' }, ({ path, importer }) =>
      importer.startsWith(join(root, 'src')) || /\/commander\/lib\//.test(importer)
        ? { path, namespace: 'lazy' }
        : undefined,
    );
    onLoad({ filter: /./, namespace: 'lazy' }, async ({ path }) => {
      const functions = Object.entries(await import(path))
        .filter(([name, value]) => /^[a-z]/.test(name) && typeof value === 'function')
        .map(([name]) => `export const ${name} = (...values) => require('${path}').${name}(...values);`);
      return { contents: functions.join('\n') };
    });
  },
};

/** These keep their functions' names, so that the stack of a fault can be read. */
const LOGS_STACKS = ['main.js', 'monitor.cjs'];

async function bundle(name, entry) {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    write: false,
    bundle: true,
    platform: 'node',
    target: 'node20',
    // An ES module would load, as it starts, every part of Node that any of its commands imports.
    format: 'cjs',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': '__meta.url' },
    banner: { js: BANNER },
    // Their builds as ES modules. A bundler cannot follow jsonc-parser's default one, or drop any part of yaml's.
    alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js', yaml: './node_modules/yaml/browser/index.js' },
    plugins: [lazyParts],
    minifyWhitespace: true,
    minifySyntax: true,
    minifyIdentifiers: !LOGS_STACKS.includes(name),
    logLevel: 'warning',
  });
  return escapeNonAscii(outputFiles[0].text);
}

/** A file that has not changed is left alone, since the login services restart when main.js is replaced. */
function replaceFile(path, text) {
  if (existsSync(path) && readFileSync(path, 'utf8') === text) return;
  writeFileSync(`${path}.${process.pid}.tmp`, text);
  renameSync(`${path}.${process.pid}.tmp`, path);
}

const files = new Map([['package.json', '{ "type": "commonjs" }\n']]);
for (const [name, entry] of Object.entries(ENTRIES)) files.set(name, await bundle(name, entry));

mkdirSync(dist, { recursive: true });
for (const [name, text] of files) replaceFile(join(dist, name), text);
for (const name of readdirSync(dist)) {
  // A .tmp file belongs to another build that is under way.
  if (!files.has(name) && !name.endsWith('.tmp')) rmSync(join(dist, name), { force: true });
}
