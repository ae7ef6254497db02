import { sumOf } from '../core/lists.ts';
import { KiB, MiB } from '../core/units.ts';
import { tryReadPart, tryStat } from './files.ts';

const CHUNK_BYTES = 256 * KiB;
/** Longer lines are skipped. In a transcript those are images and tool output. */
const MAX_LINE_BYTES = 8 * MiB;
const NEWLINE = 0x0a;

function joined(pieces: Buffer[]): Buffer[] {
  const length = sumOf(pieces, (piece) => piece.length);
  if (length === 0 || length > MAX_LINE_BYTES) return [];
  return pieces.length === 1 ? pieces : [Buffer.concat(pieces)];
}

/** The whole lines in a file's last `maxBytes`, newest first. None for what is missing or not a plain file. */
export function* linesFromEnd(path: string, maxBytes: number): Generator<Buffer> {
  const stats = tryStat(path);
  const size = stats?.isFile() ? stats.size : 0;
  const floor = Math.max(0, size - maxBytes);
  let pieces: Buffer[] = [];
  for (let end = size; end > floor; end -= CHUNK_BYTES) {
    const start = Math.max(floor, end - CHUNK_BYTES);
    let chunk = tryReadPart(path, start, end - start);
    if (chunk?.length !== end - start) return;
    for (let cut = chunk.lastIndexOf(NEWLINE); cut >= 0; cut = chunk.lastIndexOf(NEWLINE)) {
      yield* joined([chunk.subarray(cut + 1), ...pieces]);
      pieces = [];
      chunk = chunk.subarray(0, cut);
    }
    pieces.unshift(chunk);
  }
  if (floor === 0) yield* joined(pieces);
}
