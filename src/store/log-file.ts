// Logs, and how each kind is kept within a bound: those that we append to, and those that a child holds open.
import { appendFileSync, closeSync, fsyncSync, openSync, renameSync, statSync, truncateSync } from 'node:fs';
import type * as z from 'zod/mini';
import { attempt } from '../core/errors.ts';
import { inFolderOf, tryParseJson, tryReadEnd, tryReadText, tryStat } from './files.ts';

/** Past half of `maxBytes` the file becomes `<path>.1`, so the two stay within that bound. */
export function appendLine(path: string, line: string, maxBytes: number, { flush = false } = {}): void {
  const endsTorn = (tryReadEnd(path, 1)?.toString() || '\n') !== '\n';
  // With `a` alone, a named pipe in the file's place would hold the writer until something reads it.
  const descriptor = inFolderOf(path, () => openSync(path, 'a+', 0o600));
  try {
    appendFileSync(descriptor, `${endsTorn ? '\n' : ''}${line}\n`);
    // Not every file system can.
    if (flush) attempt(() => fsyncSync(descriptor));
  } finally {
    closeSync(descriptor);
  }
  // Another writer may have moved it just now.
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  if (size > maxBytes / 2) renameSync(path, `${path}.1`);
}

export function appendJsonLine(path: string, value: unknown, maxBytes: number, options?: { flush: boolean }): void {
  appendLine(path, JSON.stringify(value), maxBytes, options);
}

/** Oldest first. A line that is torn, or of another shape, costs only itself. */
export function readJsonLines<Line>(path: string, schema: z.ZodMiniType<Line>): Line[] {
  return [`${path}.1`, path]
    .flatMap((file) => tryReadText(file)?.split('\n') ?? [])
    .flatMap((line) => schema.safeParse(tryParseJson(line)).data ?? []);
}

/** A descriptor for a child's output. An earlier run's can be all that is left of its work, so it is moved aside. */
export function openNewLog(path: string): number {
  const earlier = tryStat(path);
  if (earlier?.size) renameSync(path, `${path}.${Math.round(earlier.mtimeMs)}`);
  return inFolderOf(path, () => openSync(path, 'a', 0o600));
}

/** Keeps the newer half of a log that has outgrown its bound. In place, since its writer would follow it if it moved. */
export function trimOpenLog(path: string, maxBytes: number): void {
  if ((tryStat(path)?.size ?? 0) <= maxBytes) return;
  const tail = tryReadEnd(path, maxBytes / 2);
  truncateSync(path);
  appendFileSync(path, tail ?? '');
}

/** For a state that is met at every turn of a loop: logs a line only when it differs from the last. */
export function withoutRepeats(log: (line: string) => void): (line: string | undefined) => void {
  let last: string | undefined;
  return (line) => {
    if (line && line !== last) log(line);
    last = line;
  };
}
