import { closeSync, fstatSync, openSync, readSync, renameSync, writeSync } from 'node:fs';
import { inFolderOf, tryParseJson, tryReadText } from './files.ts';

const NEWLINE = 0x0a;

function endsTorn(fd: number, size: number): boolean {
  const last = Buffer.alloc(1);
  return size > 0 && readSync(fd, last, 0, 1, size - 1) === 1 && last[0] !== NEWLINE;
}

/** Appends one line. Past half of `maxBytes` the file becomes `<path>.1`, so the two stay within that bound. */
export function appendJsonLine(path: string, value: unknown, maxBytes: number): void {
  const fd = inFolderOf(path, () => openSync(path, 'a+', 0o600));
  try {
    const { size } = fstatSync(fd);
    const written = writeSync(fd, `${endsTorn(fd, size) ? '\n' : ''}${JSON.stringify(value)}\n`);
    if (size + written > maxBytes / 2) renameSync(path, `${path}.1`);
  } finally {
    closeSync(fd);
  }
}

/** Oldest first. A torn line costs only itself. */
export function readJsonLines(path: string): unknown[] {
  return [`${path}.1`, path]
    .flatMap((file) => tryReadText(file)?.split('\n') ?? [])
    .map((line) => (line ? tryParseJson(line) : undefined))
    .filter((value) => typeof value === 'object' && value !== null);
}
