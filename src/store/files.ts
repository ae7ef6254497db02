import {
  closeSync,
  constants,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import type * as z from 'zod/mini';
import { codeOf } from '../core/errors.ts';
import { MiB } from '../core/units.ts';
import { makePrivateFolder } from './home.ts';

/** Runs `write`, and once more after creating the file's folder if that was missing. */
export function inFolderOf<T>(path: string, write: () => T): T {
  try {
    return write();
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
    makePrivateFolder(dirname(path));
    return write();
  }
}

/** Readers see the old content or the new, never a part. */
export function writeAtomically(path: string, content: string | Uint8Array, mode = 0o600): void {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    inFolderOf(path, () => writeFileSync(draft, content, { mode }));
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** `undefined` when the file cannot be read, whatever the cause. */
export function tryReadText(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
}

export function tryStat(path: string | undefined): Stats | undefined {
  try {
    return path === undefined ? undefined : statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Empty when the folder cannot be read. */
export function tryList(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** `undefined` for a file that is missing, too large, or a pipe, which would never end. */
export function readSmallFile(path: string, maxBytes: number): string | undefined {
  const stats = tryStat(path);
  return stats?.isFile() && stats.size <= maxBytes ? tryReadText(path) : undefined;
}

/** The first bytes of a file of any size, as text. `undefined` when it cannot be read; a pipe is never waited for. */
export function tryReadStart(path: string, maxBytes: number): string | undefined {
  let fd: number | undefined;
  try {
    fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const start = Buffer.alloc(maxBytes);
    return start.toString('utf8', 0, readSync(fd, start));
  } catch {
    return undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

/** `undefined` when the text is not JSON. */
export function tryParseJson(text: string | undefined): unknown {
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** For working files, where a missing or torn one means starting afresh. */
export function tryReadJson(path: string): unknown {
  return tryParseJson(tryReadText(path));
}

/** `undefined` for a file that is missing, too large, or not of this shape. */
export function readJson<Value>(path: string, schema: z.ZodMiniType<Value>, maxBytes = 64 * MiB): Value | undefined {
  return schema.safeParse(tryParseJson(readSmallFile(path, maxBytes))).data;
}
