// What a living shell runs.

import { readlinkSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { tryLook } from '../../core/errors.ts';
import { KiB } from '../../core/units.ts';
import { tryReadStart, tryStat } from '../../store/files.ts';

/** A longer script counts as one that hides steps and traps. */
const SCRIPT_BYTES = 64 * KiB;

/** Where bash and dash keep the script that they run open. Linux so reaches it also after a `cd`. */
export const openScriptsOf = (pid: number): string[] =>
  [255, 10].map((fd) => `/proc/${pid}/fd/${fd}`).filter((path) => tryStat(path)?.isFile());

/** The start of the script at `path` in a shell's arguments. `folder` is that shell's, if known. */
export function readScript(pid: number, path: string, folder = `/proc/${pid}/cwd`): string | undefined {
  const name = `/${basename(path)}`;
  const open = openScriptsOf(pid).find((one) => tryLook(() => readlinkSync(one))?.endsWith(name));
  return tryReadStart(open ?? resolve(folder, path), SCRIPT_BYTES);
}
