import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installedPath } from '../src/store/installation.ts';
import { tempFolder } from './support/sandbox.ts';

const BUILT = readdirSync(installedPath('dist'));

test('a build removes the files of earlier builds, and replaces only those that changed', () => {
  const checkout = tempFolder();
  const dist = join(checkout, 'dist');
  for (const part of ['scripts', 'schemas', 'src', 'package.json', 'tsconfig.json']) {
    cpSync(installedPath(part), join(checkout, part), { recursive: true });
  }
  symlinkSync(installedPath('node_modules'), join(checkout, 'node_modules'));
  const build = () => execFileSync(process.execPath, [join(checkout, 'scripts/bundle.mjs')]);
  const inodes = () => ['main.js', 'check.cjs'].map((name) => statSync(join(dist, name)).ino);
  mkdirSync(dist);
  for (const name of ['chunk-2L2OXKP6.js', '.npmignore', 'main.js']) writeFileSync(join(dist, name), 'earlier');

  build();
  expect(readdirSync(dist)).toEqual(BUILT);
  expect(BUILT).toEqual(expect.arrayContaining(['main.js', 'hook.cjs', 'check.cjs']));
  const [main, check] = inodes();

  writeFileSync(join(checkout, 'src/monitor/monitor.ts'), 'console.log("changed");', { flag: 'a' });
  build();
  expect(inodes()[0]).not.toBe(main);
  expect(inodes()[1]).toBe(check);
});

test.each(BUILT)('%s is ASCII, and loads no other file', (name) => {
  const code = readFileSync(installedPath('dist', name), 'utf8');
  expect(code.match(/[\u0080-\uffff]|\b(require|import)\("\.[^"]*"\)/g)).toBeNull();
});
