import { closeSync, constants, openSync, readSync } from 'node:fs';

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
