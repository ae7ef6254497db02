// A listing asks this of every session, so it searches raw bytes in one reused buffer and parses no line.

import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import type { ClientId } from '../../../clients/index.ts';
import { KiB } from '../../../core/units.ts';

interface Mark {
  /** Found only on the line that records a compaction. */
  whole: string;
  /** A part that starts with a rare byte. Node searches for 7 bytes or fewer with `memchr`, which is far quicker. */
  hint: string;
}

const MARKS: Record<ClientId, Mark> = {
  claude: { whole: '"subtype":"compact_boundary"', hint: '_bounda' },
  codex: { whole: '"type":"compacted"', hint: 'pacted"' },
  gemini: { whole: '</state_snapshot>', hint: '</state' },
};
const TIMESTAMP = '"timestamp":"';
const STEP_BYTES = 128 * KiB;
/** So that a mark or a time that lies across two steps is still seen whole. */
const OVERLAP_BYTES = KiB;

function timeAfter(chunk: Buffer, from: number): number | undefined {
  const found = chunk.indexOf(TIMESTAMP, from);
  const start = found + TIMESTAMP.length;
  return (found >= 0 && Date.parse(chunk.toString('latin1', start, chunk.indexOf('"', start)))) || undefined;
}

function search(fd: number, { whole, hint }: Mark, horizon: number, maxBytes: number): number | undefined {
  const { size } = fstatSync(fd);
  const buffer = Buffer.allocUnsafe(STEP_BYTES + OVERLAP_BYTES);
  let since: number | undefined;
  for (let end = size; end > Math.max(0, size - maxBytes); end -= STEP_BYTES) {
    const start = Math.max(0, end - STEP_BYTES);
    const chunk = buffer.subarray(0, readSync(fd, buffer, 0, end - start + OVERLAP_BYTES, start));
    const markAt = chunk.includes(hint) ? chunk.lastIndexOf(whole) : -1;
    if (markAt >= 0) return timeAfter(chunk, chunk.lastIndexOf('\n', markAt) + 1) ?? since;
    since = timeAfter(chunk, 0) ?? since;
    if (since !== undefined && since <= horizon) break;
  }
  return since;
}

/** A time since which the conversation has surely not been compacted. Stops looking at `horizon`, or after `maxBytes`. */
export function uncompactedSince(
  client: ClientId,
  path: string,
  horizon: number,
  maxBytes: number,
): number | undefined {
  let fd: number | undefined;
  try {
    fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    return search(fd, MARKS[client], horizon, maxBytes);
  } catch {
    return undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}
