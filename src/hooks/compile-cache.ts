// Compiling the hook takes longer than running it, and Node 20 has no compile cache of its own.
import { readFileSync, statSync } from 'node:fs';
import { Script } from 'node:vm';
import { writeAtomically } from '../store/files.ts';

/** V8 checks little more than the source's length, so a cache begins with what it was made from. */
function stampOf(path: string): Buffer {
  const { ino, size, ctimeMs } = statSync(path);
  // Padded, since V8 copies data that is not aligned.
  return Buffer.from(`${process.version} ${process.arch} ${ino} ${size} ${ctimeMs}`.padEnd(128));
}

function readCache(path: string, stamp: Buffer): Buffer | undefined {
  try {
    const bytes = readFileSync(path);
    return bytes.subarray(0, stamp.length).equals(stamp) ? bytes.subarray(stamp.length) : undefined;
  } catch {
    return undefined;
  }
}

/** Most calls never use these, and `child_process` alone brings in streams and sockets. */
const SELDOM_USED = ['node:child_process', 'node:os', 'node:timers/promises'];

function withLazyModules(load: NodeJS.Require): (name: string) => unknown {
  const lazy = (name: string): unknown => Object.create(new Proxy({}, { get: (_, key) => load(name)[key] }));
  return (name) => (SELDOM_USED.includes(name) ? lazy(name) : load(name));
}

/** Runs a CommonJS bundle. Without a usable cache, it saves one at exit, when every function used has been compiled. */
export function runCached(bundle: string, cachePath: string, load: NodeJS.Require): void {
  const stamp = stampOf(bundle);
  const cachedData = readCache(cachePath, stamp);
  const source = `(function(require,__filename){${readFileSync(bundle, 'utf8')}\n})`;
  const script = new Script(source, { filename: bundle, cachedData });
  if (!cachedData || script.cachedDataRejected) {
    process.once('exit', () => {
      try {
        writeAtomically(cachePath, Buffer.concat([stamp, script.createCachedData()]));
      } catch {
        // The next start is only slower.
      }
    });
  }
  script.runInThisContext()(withLazyModules(load), bundle);
}
