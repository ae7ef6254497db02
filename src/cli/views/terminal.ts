// Writing to standard output, which may be a terminal, a pipe or a file.
import { once } from 'node:events';
import { writeSync } from 'node:fs';
import { codeOf } from '../../core/errors.ts';

export const STDOUT = 1;

export interface Size {
  rows: number;
  columns: number;
}

/** A terminal that was never told its size gives 0. */
export const sizeOf = ({ rows, columns }: Partial<Size>): Size => ({ rows: rows || 24, columns: columns || 80 });

/** Whether lines that were printed can be drawn over. */
export const canRedraw = (): boolean => process.stdout.isTTY && process.env.TERM !== 'dumb';

/** For long output: waits for a slow reader, so that the text does not pile up in memory. */
export async function writeAndDrain(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, 'drain');
}

/** Prints a line. Setting up `process.stdout` costs more than the rest of the check, so only a full pipe gets that. */
export function printAtOnce(line: string): void {
  const bytes = Buffer.from(`${line}\n`);
  let written = 0;
  try {
    while (written < bytes.length) written += writeSync(STDOUT, bytes, written);
  } catch (error) {
    // Any other error means that the reader has left, which must not change the exit code.
    if (codeOf(error) === 'EAGAIN') process.stdout.on('error', () => {}).write(bytes.subarray(written));
  }
}
