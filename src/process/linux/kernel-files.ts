import { closeSync, openSync, readlinkSync, readSync } from 'node:fs';
import { codeOf } from '../../core/errors.ts';

/** Every read goes through this one buffer, and nothing longer is read. */
const buffer = Buffer.allocUnsafeSlow(128 * 1024);

/** The kernel renders these files anew for each read from the start, so an open one can be read again and again. */
export function readOpenFile(fd: number, encoding: BufferEncoding = 'utf8', limit = buffer.length): string {
  return buffer.toString(encoding, 0, readSync(fd, buffer, 0, limit, 0));
}

const OUT_OF_RESOURCES = new Set(['EMFILE', 'ENFILE', 'ENOMEM']);

/** `undefined` when the file is missing or forbidden. Throws when we are short of resources, which says nothing of it. */
export function readKernelFile(path: string, limit?: number): string | undefined {
  let fd: number | undefined;
  try {
    fd = openSync(path, 'r');
    return readOpenFile(fd, 'utf8', limit);
  } catch (error) {
    if (OUT_OF_RESOURCES.has(codeOf(error) ?? '')) throw error;
    return undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

export function tryReadLink(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

/** The kernel adds this mark to a link whose file has been deleted. */
export const withoutDeletedMark = (target: string): string => target.replace(/ \(deleted\)$/, '');

/** Keeps the files of each tick open: it is cheaper, and still works when the system has no descriptors left. */
export class KeptFiles {
  private readonly descriptors = new Map<string, number>();

  read(path: string, limit?: number): string | undefined {
    try {
      const fd = this.descriptors.get(path) ?? openSync(path, 'r');
      this.descriptors.set(path, fd);
      return readOpenFile(fd, 'latin1', limit);
    } catch {
      this.forget(path);
      return undefined;
    }
  }

  number(path: string): number | undefined {
    return wholeNumber(this.read(path));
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
  let sum = 0;
  for (const label of labels) sum += field(text, label) ?? 0;
  return sum;
}
