import { readFileSync } from 'node:fs';
import { constants, gunzipSync } from 'node:zlib';
import * as z from 'zod/mini';
import type { ProcessReading, Snapshot } from '../../core/snapshot.ts';
import { tryParseJson } from '../../store/files.ts';
import type { Episode } from '../episode.ts';
import { decodeProcesses, type ProcessDelta } from './process-delta.ts';
import { LEAD_MS, SEGMENT_SPAN_MS, type Segment, segmentPath } from './segments.ts';

const GZIP_MAGIC = Buffer.from([0x1f, 0x8b, 0x08]);

/** Only what decoding needs: an export passes the rest on as it is, and `replay` checks all of it. */
const storedSchema = z.object({ at: z.number(), processes: z.nullish(z.custom<ProcessDelta>(Array.isArray)) });

function readBytes(folder: string, segment: Segment): Buffer {
  // The monitor may have marked it as kept, or removed it, since it was listed.
  for (const isKept of [segment.isKept, true]) {
    try {
      return readFileSync(segmentPath(folder, { ...segment, isKept }));
    } catch {}
  }
  return Buffer.alloc(0);
}

/** A segment is many gzip members, one after another. Gives all those before the first damaged one. */
function unzip(bytes: Buffer): string {
  for (let end = bytes.length; end > 0; end = bytes.lastIndexOf(GZIP_MAGIC, end - 1)) {
    try {
      return gunzipSync(bytes.subarray(0, end), { finishFlush: constants.Z_SYNC_FLUSH }).toString();
    } catch {}
  }
  return '';
}

/** Stops at a torn line, since each table is stored as changes to the one before. */
function* readSegment(folder: string, segment: Segment): Generator<Snapshot> {
  let table: ProcessReading[] = [];
  for (const line of unzip(readBytes(folder, segment)).split('\n')) {
    const stored = tryParseJson(line);
    if (!z.validate(storedSchema, stored)) return;
    if (stored.processes) table = decodeProcesses(stored.processes, table);
    yield (stored.processes ? { ...stored, processes: table } : stored) as Snapshot;
  }
}

/** Takes segments while their time keeps going in one direction, which it stops doing where the clock was set back. */
function takeWhile(segments: Segment[], from: Segment, fits: (next: Segment, last: Segment) => boolean): Segment[] {
  const end = segments.findIndex((next, index) => !fits(next, segments[index - 1] ?? from));
  return end < 0 ? segments : segments.slice(0, end);
}

/** The segments that lead up to `first`, back to the time `since`. */
const leadOf = (segments: Segment[], first: Segment, since: number): Segment[] =>
  takeWhile(
    segments.filter(({ number }) => number < first.number).reverse(),
    first,
    (next, last) => next.from < last.from && next.from + SEGMENT_SPAN_MS > since,
  ).reverse();

/** The segments from before an episode to its end. None when its start is no longer held. */
export function segmentsOfEpisode(segments: Segment[], episode: Episode): Segment[] {
  const first = segments.find(({ number }) => number === episode.segment);
  if (!first || Math.abs(episode.from - first.from) > SEGMENT_SPAN_MS) return [];
  const later = segments.filter(({ number }) => number > first.number);
  const rest = takeWhile(later, first, (next, last) => next.from > last.from && next.from <= episode.to);
  return [...leadOf(segments, first, episode.from - LEAD_MS), first, ...rest];
}

/** The newest segments, whether or not the light was lit in them. */
export function recentSegments(segments: Segment[]): Segment[] {
  const last = segments.at(-1);
  return last ? [...leadOf(segments, last, last.from - LEAD_MS), last] : [];
}

export function* readSegments(folder: string, segments: Segment[]): Generator<Snapshot> {
  for (const segment of segments) yield* readSegment(folder, segment);
}
