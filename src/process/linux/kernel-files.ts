// Reads the small text files under `/proc` and `/sys`, which claim a size of 0 and are made up as they are read.
// The readers of store/files.ts go by a file's size, and would take a lack of descriptors for a missing file.
import { closeSync, openSync, readSync } from 'node:fs';
import { codeOf } from '../../core/errors.ts';
import { sumOf } from '../../core/lists.ts';
import { KiB, MiB } from '../../core/units.ts';

/** Reads share this buffer, so that the monitor's many reads leave no buffers to collect. */
const shared = Buffer.allocUnsafeSlow(128 * KiB);
/** More than a process's arguments and environment can be. */
const MAX_BYTES = 8 * MiB;

/** For a process's `status`, `cmdline` and `environ`, which the kernel gives in one read. */
export const ONE_READ = shared.length;

/** For a file that holds one number. Under `/proc/sys`, the kernel allocates and clears as much as a read asks for. */
export const NUMBER_BYTES = 64;

/**
 * The first `maxBytes` of the file. Up to `ONE_READ` that takes one read. Without a limit it reads to the end, since a
 * table gives only a page at a time. Throws the system's error.
 */
export function readKernelFileOrThrow(path: string, maxBytes = MAX_BYTES, encoding: BufferEncoding = 'utf8'): string {
  const fd = openSync(path, 'r');
  try {
    let buffer = shared;
    let length = 0;
    while (length < maxBytes) {
      if (length === buffer.length) buffer = Buffer.concat([buffer], 2 * length);
      const count = readSync(fd, buffer, length, Math.min(maxBytes, buffer.length) - length, null);
      length += count;
      if (count === 0 || maxBytes <= ONE_READ) break;
    }
    return buffer.toString(encoding, 0, length);
  } finally {
    closeSync(fd);
  }
}

const OUT_OF_RESOURCES = new Set(['EMFILE', 'ENFILE', 'ENOMEM']);

/** `undefined` when the file is missing or forbidden. Throws when we are short of resources, which says nothing of it. */
export function readKernelFile(path: string, maxBytes?: number): string | undefined {
  try {
    return readKernelFileOrThrow(path, maxBytes);
  } catch (error) {
    if (OUT_OF_RESOURCES.has(codeOf(error) ?? '')) throw error;
    return undefined;
  }
}

/** One read from the start of a file that is kept open. The kernel makes its text anew each time. */
export function reread(fd: number, maxBytes = shared.length): string {
  return shared.toString('utf8', 0, readSync(fd, shared, 0, maxBytes, 0));
}

/** The kernel adds this mark to a link whose file has been deleted. */
export const withoutDeletedMark = (target: string): string => target.replace(/ \(deleted\)$/, '');

/** Keeps the files of each tick open: it is cheaper, and still works when the system has no descriptors left. */
export class KeptFiles {
  private readonly descriptors = new Map<string, number>();

  read(path: string, maxBytes?: number): string | undefined {
    try {
      const fd = this.descriptors.get(path) ?? openSync(path, 'r');
      this.descriptors.set(path, fd);
      return reread(fd, maxBytes);
    } catch {
      this.forget(path);
      return undefined;
    }
  }

  number(path: string): number | undefined {
    return wholeNumber(this.read(path, NUMBER_BYTES));
  }

  close(): void {
    for (const path of this.descriptors.keys()) this.forget(path);
  }

  private forget(path: string): void {
    const fd = this.descriptors.get(path);
    if (fd !== undefined) closeSync(fd);
    this.descriptors.delete(path);
  }
}

export function wholeNumber(text: string | undefined): number | undefined {
  return text !== undefined && /^\d{1,20}\s*$/.test(text) ? Number(text) : undefined;
}

/** The number on the line that starts with `label`, which includes its colon or space. */
export function field(text: string | undefined, label: string): number | undefined {
  if (text === undefined) return undefined;
  const start = text.startsWith(label) ? 0 : text.indexOf(`\n${label}`) + 1 || -1;
  if (start < 0) return undefined;
  const digits = /^[ \t]*(\d{1,20})(?:\s|$)/.exec(text.slice(start + label.length, start + label.length + 40));
  return digits ? Number(digits[1]) : undefined;
}

/** A label that is missing adds nothing. */
export function sumOfFields(text: string | undefined, labels: string[]): number {
  return sumOf(labels, (label) => field(text, label) ?? 0);
}
