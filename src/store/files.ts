import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { codeOf } from '../core/errors.ts';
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
