// What the guest takes from Debian. The packages are unpacked into `cache`, and never installed.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';

/** This flavour has NVMe and ext4 built in, so it boots without modules or an initramfs. */
const META_PACKAGE = 'linux-image-cloud-amd64';

/** Keeps one folder of a package, as `folder`. */
function download(name, inside, folder) {
  const scratch = `${folder}.part`;
  rmSync(scratch, { recursive: true, force: true });
  mkdirSync(scratch, { recursive: true });
  execFileSync('apt-get', ['download', name], { cwd: scratch, stdio: 'pipe' });
  execFileSync('dpkg-deb', ['-x', readdirSync(scratch)[0], '.'], { cwd: scratch });
  renameSync(join(scratch, inside), folder);
  rmSync(scratch, { recursive: true });
}

function kernelPackage() {
  const depends = execFileSync('apt-cache', ['depends', META_PACKAGE], { encoding: 'utf8' });
  const name = /Depends: (linux-image-\S+)/.exec(depends)?.[1];
  if (!name) throw new Error(`apt knows no ${META_PACKAGE}. Run apt-get update on Debian for amd64.`);
  return name;
}

export function debianKernel(cache) {
  const folder = join(cache, 'boot');
  if (!existsSync(folder)) download(kernelPackage(), 'boot', folder);
  return join(
    folder,
    readdirSync(folder).find((name) => name.startsWith('vmlinuz')),
  );
}

export function debianEarlyoom(cache) {
  const folder = join(cache, 'earlyoom');
  if (!existsSync(folder)) download('earlyoom', 'usr/bin', folder);
  return join(folder, 'earlyoom');
}
