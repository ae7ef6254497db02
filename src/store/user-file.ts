import { readFileSync, statSync } from 'node:fs';
import { badInput, codeOf, messageOf } from '../core/errors.ts';
import { formatBytes } from '../core/units.ts';

/** `undefined` only when the file does not exist. Any other trouble is bad input that names it. */
export function readUserFile(path: string, maxBytes: number): Buffer | undefined {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error('this is not a regular file');
    if (stats.size > maxBytes) throw new Error(`the file is larger than the limit of ${formatBytes(maxBytes)}`);
    return readFileSync(path);
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
    throw badInput(`${path}: ${messageOf(error)}`);
  }
}

const UTF16_MARKS: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

/** UTF-8, or UTF-16 with a byte order mark. The mark is dropped. */
export const decodeText = (bytes: Buffer): string =>
  new TextDecoder(UTF16_MARKS[bytes.toString('hex', 0, 2)] ?? 'utf-8').decode(bytes);
