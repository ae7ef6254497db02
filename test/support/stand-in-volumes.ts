// File systems for the probe, by mount point. Every path exists, but for those in `missing`.
import { GiB } from '../../src/core/units.ts';

const fail = (code, path) => Promise.reject(Object.assign(new Error(code), { code, path }));

/** A volume has `gib`, `freeGib`, `files`, `ffree`, `device`, `inMemory`, `isReadOnly`, `isDead` and `error`. */
export function standInVolumes(mounts, { links = {}, missing = [] } = {}) {
  const hung = [];
  const asked = [];
  const on = (answer) => (path) => {
    const names = Object.keys(mounts);
    const mount = names.findLast((name) => name === '/' || `${path}/`.startsWith(`${name}/`));
    const volume = { gib: 500, freeGib: 200, device: names.indexOf(mount), files: 0, ffree: 0, ...mounts[mount] };
    if (volume.isDead) return new Promise((wake) => hung.push(() => wake(answer(volume, path))));
    if (volume.error) return fail(volume.error, path);
    return missing.includes(path) ? fail('ENOENT', path) : Promise.resolve(answer(volume, path));
  };
  const fileSystem = {
    lstat: on(({ device }, path) => ({ dev: device, isSymbolicLink: () => path in links })),
    realpath: on((_, path) => links[path]),
    access: on(({ isReadOnly }, path) => (isReadOnly ? fail('EROFS', path) : undefined)),
    statfs: on(({ gib, freeGib, files, ffree, inMemory }, path) => {
      asked.push(path);
      const [blocks, bavail] = [gib, freeGib].map((size) => (size * GiB) / 4096);
      return { type: inMemory ? 0x01021994 : 0xef53, bsize: 4096, blocks, bavail, files, ffree };
    }),
  };
  return { fileSystem, hung, asked };
}
