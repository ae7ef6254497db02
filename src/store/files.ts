// Plain ways to read and write a file. Those named `try…` never throw, and none waits on a named pipe.
import { isUtf8 } from 'node:buffer';
import {
  chmodSync,
  closeSync,
  constants,
  fstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  readSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import type * as z from 'zod/mini';
import { badInput, codeOf, messageOf, tryLook } from '../core/errors.ts';
import { formatBytes, MiB } from '../core/units.ts';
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

/** A pattern for what may follow a file's name: the suffix of the draft that an interrupted write leaves. */
export const DRAFT_SUFFIX = '([.][0-9]+[.]tmp)?';
export const draftOf = (path: string): string => `${path}.${process.pid}.tmp`;

/** Has `make` create the new file beside `path`, and moves it there. Readers see the old or the new, never a part. */
export function replaceAtomically(path: string, make: (draft: string) => void): void {
  const draft = draftOf(path);
  try {
    inFolderOf(path, () => make(draft));
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

export function writeAtomically(path: string, content: string | Uint8Array, mode = 0o600): void {
  replaceAtomically(path, (draft) => writeFileSync(draft, content, { mode }));
}

/** For a file that others run or read: it gets the whole of `mode`, whatever the umask. */
export function writeWithMode(path: string, content: string | Uint8Array, mode: number): void {
  writeAtomically(path, content);
  chmodSync(path, mode);
}

/** A switch is an empty file, which exists while it is on. */
export const setSwitch = (path: string, isOn: boolean): void =>
  isOn ? inFolderOf(path, () => writeFileSync(path, '', { mode: 0o600 })) : rmSync(path, { force: true });

export function tryStat(path: string | undefined): Stats | undefined {
  return tryLook(() => (path === undefined ? undefined : statSync(path, { throwIfNoEntry: false })));
}

export function tryReadLink(path: string): string | undefined {
  return tryLook(() => readlinkSync(path));
}

/** Empty when the folder cannot be read. */
export function tryList(folder: string): string[] {
  return tryLook(() => readdirSync(folder)) ?? [];
}

/** Throws the system's errors, and for a file that is too large, or a pipe or a device, which might never end. */
export function readBounded(path: string, maxBytes: number): Buffer {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error('this is not a regular file');
  if (stats.size > maxBytes) throw new Error(`the file is larger than the limit of ${formatBytes(maxBytes)}`);
  return readFileSync(path);
}

/** `undefined` for a file that is missing, too large, not a regular file, or cannot be read. */
export function tryReadText(path: string, maxBytes = 64 * MiB): string | undefined {
  return tryLook(() => readBounded(path, maxBytes).toString());
}

/** For a file that the user wrote. `undefined` only when it does not exist: any other trouble is bad input. */
export function readUserFile(path: string, maxBytes: number): Buffer | undefined {
  try {
    return readBounded(path, maxBytes);
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
    throw badInput(`${path}: ${messageOf(error)}`);
  }
}

/** As `readUserFile`, for text of which no byte may change, a byte order mark included. */
export function readExactText(path: string, maxBytes: number): string | undefined {
  const bytes = readUserFile(path, maxBytes);
  if (bytes && !isUtf8(bytes)) throw badInput(`${path}: the file is not UTF-8; save it as UTF-8`);
  return bytes?.toString('utf8');
}

const UTF16_MARKS: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

/** UTF-8, or UTF-16 with a byte order mark, as the docs promise. `TextDecoder` drops the mark, but does not heed it. */
export const decodeText = (bytes: Buffer): string =>
  new TextDecoder(UTF16_MARKS[bytes.toString('hex', 0, 2)] ?? 'utf-8').decode(bytes);

/** Up to `length` bytes of a regular file of any size. A negative `start` counts from its end. */
export function tryReadPart(path: string, start: number, length: number): Buffer | undefined {
  let fd: number | undefined;
  try {
    // Opening a named pipe would otherwise wait for a writer.
    fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const position = start < 0 ? Math.max(0, fstatSync(fd).size + start) : start;
    const part = Buffer.allocUnsafe(length);
    return part.subarray(0, readSync(fd, part, 0, length, position));
  } catch {
    return undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

export const tryReadStart = (path: string, maxBytes: number): string | undefined =>
  tryReadPart(path, 0, maxBytes)?.toString();

export const tryReadEnd = (path: string, maxBytes: number): Buffer | undefined =>
  tryReadPart(path, -maxBytes, maxBytes);

/** `undefined` when the text is not JSON. Trimming takes off a byte order mark, which an editor may have put there. */
export function tryParseJson(text: string | undefined): unknown {
  return tryLook(() => (text === undefined ? undefined : JSON.parse(text.trimStart())));
}

/** `undefined` for a file that is missing, too large, or not of this shape. */
export function readJson<Value>(path: string, schema: z.ZodMiniType<Value>, maxBytes?: number): Value | undefined {
  return schema.safeParse(tryParseJson(tryReadText(path, maxBytes))).data;
}

/** Whether `path` is the folder or lies below it, by their text alone. Nothing counts as below `/`, which would hold all. */
export const isInside = (path: string | undefined, folder: string | undefined): boolean =>
  path !== undefined && folder !== undefined && `${path}/`.startsWith(`${folder}/`);
