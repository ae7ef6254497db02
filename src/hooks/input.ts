import { read } from 'node:fs';
import type { Readable } from 'node:stream';
import { codeOf } from '../core/errors.ts';
import { KiB } from '../core/units.ts';

/** The next chunk, or `undefined` at the end of the input. */
export type NextChunk = () => Promise<Buffer | undefined>;

const RETRY_MS = 5;

export function chunksOfStream(stream: Readable): NextChunk {
  const chunks = stream[Symbol.asyncIterator]();
  return async () => (await chunks.next()).value;
}

/** Much quicker to set up than a stream. But a read cannot be called off, and Node will not exit while one waits. */
export function chunksOfDescriptor(fd: number): NextChunk & { isWaiting(): boolean } {
  let isWaiting = false;
  const next: NextChunk = () =>
    new Promise((resolve) => {
      isWaiting = true;
      read(fd, { buffer: Buffer.allocUnsafe(64 * KiB) }, (error, length, buffer) => {
        isWaiting = false;
        if (codeOf(error) === 'EAGAIN') setTimeout(() => resolve(next()), RETRY_MS);
        else resolve(length > 0 ? buffer.subarray(0, length) : undefined);
      });
    });
  return Object.assign(next, { isWaiting: () => isWaiting });
}
