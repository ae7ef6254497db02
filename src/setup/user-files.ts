// Files that are the user's: an edit keeps their symlinks, mode and owner, and never loses what another program wrote.

import * as fs from 'node:fs';
import { dirname, resolve } from 'node:path';
import { attempt, refusal, succeeds } from '../core/errors.ts';
import { MiB } from '../core/units.ts';
import { ownUid } from '../process/facts.ts';
import { readExactText, replaceAtomically } from '../store/files.ts';

const MAX_SETTINGS_BYTES = 4 * MiB;

export const readUserText = (path: string): string | undefined => readExactText(path, MAX_SETTINGS_BYTES);

/** Where a write to `path` lands, also when it is a link to a file that does not exist yet. */
function realFile(path: string): string {
  if (!fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  return realFile(resolve(fs.realpathSync(dirname(path)), fs.readlinkSync(path)));
}

const nearestExisting = (path: string): string => (fs.existsSync(path) ? path : nearestExisting(dirname(path)));

export const mayWrite = (path: string): boolean => succeeds(() => fs.accessSync(path, fs.constants.W_OK));

/** Root may write anything, but a file without any write bit was locked on purpose. */
const isLocked = (path: string): boolean => !mayWrite(path) || !(fs.statSync(path).mode & 0o222);

export function assertWritable(path: string): void {
  const file = realFile(path);
  const locked = [file, dirname(file)].map(nearestExisting).find(isLocked);
  if (locked) throw refusal(`${path} cannot be changed, since ${locked} is read-only. Nothing was changed.`);
}

export const notOurs = (path: string): Error =>
  refusal(`${path} is there already, and we did not write it. Move it away, then try again.`);

/**
 * `undefined` stands for no file, both before and after. Unlike `writeAtomically`, it keeps the file's owner and mode,
 * and reaches the disk before the rename, since we could not make this file again.
 */
export function replaceUserText(path: string, before: string | undefined, after: string | undefined): void {
  if (readUserText(path) !== before) throw refusal(`${path} was changed by another program just now. Try again.`);
  const file = realFile(path);
  if (after === undefined) {
    fs.rmSync(file, { force: true });
    return;
  }
  const old = fs.statSync(file, { throwIfNoEntry: false });
  replaceAtomically(file, (draft) => {
    const fd = fs.openSync(draft, 'wx', 0o600);
    try {
      fs.writeFileSync(fd, after);
      if (old && ownUid() === 0) fs.fchownSync(fd, old.uid, old.gid);
      if (old) fs.fchmodSync(fd, old.mode);
      fs.fsyncSync(fd);
    } finally {
      fs.closeSync(fd);
    }
  });
}

/** Does nothing when it is gone, or holds something. */
export function removeIfEmpty(folder: string): void {
  attempt(() => fs.rmdirSync(folder));
}
