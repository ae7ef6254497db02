// The terminal of a prompt whose job is ended.

import { execFileSync } from 'node:child_process';
import { closeSync, constants, openSync, readSync } from 'node:fs';
import { tryLook } from '../core/errors.ts';
import { KiB, SECOND_MS } from '../core/units.ts';

/** Far more than a terminal holds. A read gives at most one line. */
const TYPED_LINES = 10_000;
const STTY_MS = 5 * SECOND_MS;

function withTerminal<T>(path: string, use: (fd: number) => T): T | undefined {
  const fd = tryLook(() => openSync(path, constants.O_RDONLY | constants.O_NOCTTY | constants.O_NONBLOCK));
  if (fd === undefined) return undefined;
  const result = tryLook(() => use(fd));
  closeSync(fd);
  return result;
}

/** Ctrl-C also empties the terminal's input, which a signal does not. The shell would run it as its next lines. */
export function dropTypedAhead(path: string): void {
  const line = Buffer.alloc(4 * KiB);
  // The read of an empty terminal throws.
  withTerminal(path, (fd) => {
    for (let count = 0; count < TYPED_LINES; count++) readSync(fd, line);
  });
}

/** A shell takes its terminal out of this mode while it offers a prompt, and puts it back to run a line. */
export function isInLineMode(path: string): boolean {
  const read = (fd: number): string =>
    execFileSync('/bin/stty', ['-a'], { stdio: [fd, 'pipe', 'ignore'], encoding: 'utf8', timeout: STTY_MS });
  return /\sicanon\b/.test(withTerminal(path, read) ?? '');
}
