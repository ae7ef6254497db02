// Netdata hands its paths to a shell unquoted, and a socket's path is limited to about 100 bytes.

import { lstatSync, mkdtempSync, rmdirSync, symlinkSync, unlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ownUid } from '../../process/facts.ts';

/** Leaves room for the names of Netdata's sockets. */
const PLAIN_PATH = /^[\w./-]{1,60}$/;

/** A link to `folder` in a new folder that only the user can enter, or `undefined` when Netdata can take it as it is. */
export function makeShortLink(folder: string): string | undefined {
  if (PLAIN_PATH.test(folder)) return undefined;
  const link = join(mkdtempSync('/tmp/mac-pressure-'), 'netdata');
  symlinkSync(folder, link);
  return link;
}

/** Anyone can write to /tmp, so this touches only a link in a real folder of our own. */
export function removeShortLink(link: string | undefined): void {
  try {
    if (!link || !lstatSync(link).isSymbolicLink()) return;
    const holder = lstatSync(dirname(link));
    if (!holder.isDirectory() || holder.uid !== ownUid()) return;
    unlinkSync(link);
    rmdirSync(dirname(link));
  } catch {
    // The system has cleaned /tmp.
  }
}
