import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const GUEST = fileURLToPath(new URL('guest', import.meta.url));
/** The names of the stand-ins give them their kinds. A test tool counts as one only in a `bin` folder. */
const STAND_INS = {
  'agent.cjs': ['claude'],
  'worker.cjs': ['bin/vite', 'bin/jest', 'bin/import-orders.js'].concat(
    ['code', 'import-orders', 'vitest', 'jest-worker', 'tsc'].map((name) => `unwatched/bin/${name}`),
  ),
  'unwatched/director.cjs': ['unwatched/director'],
  'unwatched/runner.cjs': ['unwatched/bin/jest'],
  'unwatched/session.cjs': ['unwatched/claude'],
};
/** Sparse, and roomy enough that no disk alert takes part. */
const DISK_SIZE = '100G';

const librariesOf = (program) => execFileSync('ldd', [program], { encoding: 'utf8' }).match(/\/\S+/g) ?? [];

/** An ext4 image with BusyBox, this Node, make, earlyoom, the product as it ships, and the stand-ins. Returns its path. */
export function buildRootDisk(checkout, scratch, earlyoom) {
  const root = join(scratch, 'root');
  const copy = (from, to) => cpSync(from, join(root, to), { recursive: true, dereference: true });
  for (const folder of ['proc', 'sys', 'dev', 'tmp', 'etc', 'home/dev/shop']) {
    mkdirSync(join(root, folder), { recursive: true });
  }
  writeFileSync(join(root, 'etc/passwd'), 'root:x:0:0::/:/bin/sh\ndev:x:1000:1000::/home/dev:/bin/sh\n');
  writeFileSync(join(root, 'etc/group'), 'root:x:0:\ndev:x:1000:\n');
  copy('/bin/busybox', 'bin/busybox');
  for (const [name, program] of Object.entries({ node: process.execPath, make: '/usr/bin/make', earlyoom })) {
    copy(program, `usr/bin/${name}`);
    for (const library of librariesOf(program)) copy(library, library);
  }
  execFileSync('gcc', ['-O', '-static', '-o', join(root, 'usr/bin/gauge'), join(GUEST, 'unwatched/gauge.c')]);
  const { files } = JSON.parse(readFileSync(join(checkout, 'package.json'), 'utf8'));
  for (const name of [...files, 'package.json']) copy(join(checkout, name), `opt/mac-pressure/${name}`);
  copy(join(GUEST, 'init'), 'init');
  copy(GUEST, 'opt/work');
  copy(join(GUEST, 'unwatched/Makefile'), 'home/dev/shop/Makefile');
  for (const [source, names] of Object.entries(STAND_INS)) {
    for (const name of names) copy(join(GUEST, source), `opt/work/${name}`);
  }
  execFileSync('chmod', ['-R', 'a+rX', root]);
  const image = join(scratch, 'root.img');
  const options = ['-q', '-t', 'ext4', '-T', 'largefile4', '-O', '^has_journal', '-d', root];
  execFileSync('/sbin/mke2fs', [...options, image, DISK_SIZE], { stdio: 'pipe' });
  return image;
}
