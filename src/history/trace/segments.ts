// The rolling trace is a folder of numbered segments. Each is gzipped JSON Lines that can be read by itself.
import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { elapsedMs } from '../../core/cadence.ts';
import { MINUTE_MS } from '../../core/units.ts';
import { tryList, tryStat } from '../../store/files.ts';
import { SEGMENT_NAME, wholeName } from '../../store/layout.ts';
import type { Bounded } from '../files.ts';

export const SEGMENT_SPAN_MS = 5 * MINUTE_MS;
/** How much is kept before an episode: an hour for the longest window of a chart, and some minutes for a rule on it. */
export const LEAD_MS = 70 * MINUTE_MS;

const SEGMENT = wholeName(SEGMENT_NAME);

export interface Segment {
  number: number;
  from: number;
  /** It belongs to an episode, so only the size bound removes it. */
  isKept: boolean;
}

export const segmentPath = (folder: string, { number, from, isKept }: Segment): string =>
  join(folder, `${String(number).padStart(7, '0')}-${Math.floor(from)}${isKept ? '-kept' : ''}.v1.jsonl.gz`);

/** In the order in which they were recorded. */
export function listSegments(folder: string): Segment[] {
  return tryList(folder)
    .flatMap((name) => {
      const [, number, from, kept] = SEGMENT.exec(name) ?? [];
      return number ? { number: Number(number), from: Number(from), isKept: kept !== undefined } : [];
    })
    .sort((a, b) => a.number - b.number);
}

export function keepAllSegments(folder: string): void {
  for (const segment of listSegments(folder)) {
    if (!segment.isKept) renameSync(segmentPath(folder, segment), segmentPath(folder, { ...segment, isKept: true }));
  }
}

/** Removes what has rolled past, and then the oldest until the rest fits. */
export function pruneSegments({ path: folder, maxBytes }: Bounded, segments: Segment[], now: number): void {
  let totalBytes = 0;
  for (const segment of segments.toReversed()) {
    const path = segmentPath(folder, segment);
    const hasRolledPast = !segment.isKept && elapsedMs(segment.from, now) > LEAD_MS + SEGMENT_SPAN_MS;
    if (!hasRolledPast) totalBytes += tryStat(path)?.size ?? 0;
    if (hasRolledPast || totalBytes > maxBytes) rmSync(path, { force: true });
  }
}
