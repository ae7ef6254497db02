import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const GUEST = fileURLToPath(new URL('guest', import.meta.url));
const WORKER_NAMES = ['vite', 'jest', 'import-orders.js'];
/** Sparse, and roomy enough that no disk alert takes part. */
const DISK_SIZE = '100G';

const librariesOf = (program) => execFileSync('ldd', [program], { encoding: 'utf8' }).match(/\/\S+/g) ?? [];

/** An ext4 image with BusyBox, this Node, the product as it ships, and the stand-ins. Returns its path. */
export function buildRootDisk(checkout, scratch) {
  const root = join(scratch, 'root');
  const copy = (from, to) => cpSync(from, join(root, to), { recursive: true, dereference: true });
  for (const folder of ['proc', 'sys', 'dev', 'tmp', 'etc', 'home/dev/shop']) {
    mkdirSync(join(root, folder), { recursive: true });
  }
  writeFileSync(join(root, 'etc/passwd'), 'root:x:0:0::/:/bin/sh\ndev:x:1000:1000::/home/dev:/bin/sh\n');
  writeFileSync(join(root, 'etc/group'), 'root:x:0:\ndev:x:1000:\n');
  copy('/bin/busybox', 'bin/busybox');
  copy(process.execPath, 'usr/bin/node');
  for (const library of librariesOf(process.execPath)) copy(library, library);
  const { files } = JSON.parse(readFileSync(join(checkout, 'package.json'), 'utf8'));
  for (const name of [...files, 'package.json']) copy(join(checkout, name), `opt/mac-pressure/${name}`);
  copy(join(GUEST, 'init'), 'init');
  copy(join(GUEST, 'agent.cjs'), 'opt/work/claude');
  for (const name of ['light.cjs', 'stories.cjs']) copy(join(GUEST, name), `opt/work/${name}`);
  for (const name of WORKER_NAMES) copy(join(GUEST, 'worker.cjs'), `opt/work/bin/${name}`);
  execFileSync('chmod', ['-R', 'a+rX', root]);
  const image = join(scratch, 'root.img');
  const options = ['-q', '-t', 'ext4', '-T', 'largefile4', '-O', '^has_journal', '-d', root];
  execFileSync('/sbin/mke2fs', [...options, image, DISK_SIZE], { stdio: 'pipe' });
  return image;
}
