import { closeSync, constants, openSync, rmSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { elapsedMs, oncePer } from '../../core/cadence.ts';
import type { ProcessReading, Snapshot } from '../../core/snapshot.ts';
import { HOUR_MS, KiB, MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import type { Reason } from '../../core/verdict.ts';
import { inFolderOf } from '../../store/files.ts';
import type { Bounded } from '../files.ts';
import type { Recorder, Tick } from '../recorder.ts';
import { encodeProcesses } from './process-delta.ts';
import {
  keepAllSegments,
  listSegments,
  pruneSegments,
  SEGMENT_SPAN_MS,
  type Segment,
  segmentPath,
} from './segments.ts';

/** Of a long episode, the time after each rise is kept, so that it does not push out all the others. */
const KEPT_AFTER_RISE_MS = HOUR_MS;
const KEPT_AFTER_LIT_MS = 2 * MINUTE_MS;
/** The defaults leave the monitor a megabyte larger, for little gain on writes this small. */
const LIGHT_GZIP = { level: 1, memLevel: 5, windowBits: 13, chunkSize: 4 * KiB };
const MAX_PENDING_CHARACTERS = 64 * KiB;

/** Fails if the segment was deleted meanwhile: its later lines are changes to earlier ones, and useless alone. */
function appendToExisting(path: string, bytes: Buffer): void {
  const fd = openSync(path, constants.O_WRONLY | constants.O_APPEND);
  try {
    writeFileSync(fd, bytes);
  } finally {
    closeSync(fd);
  }
}

/** An alert is new, or has gone from YELLOW to RED. */
const hasRisen = (reasons: Reason[], before: Reason[]): boolean =>
  reasons.some(
    ({ alert, light }) => !before.some((was) => was.alert === alert && (was.light === light || was.light === 'RED')),
  );

/** Writes every snapshot to the rolling trace, and marks the segments around an episode as kept. */
export class TraceRecorder implements Recorder {
  private readonly maxSegmentBytes: number;
  private readonly isFlushDue = oncePer(30 * SECOND_MS);
  private readonly isLitFlushDue = oncePer(10 * SECOND_MS);
  private segment: (Segment & { bytes: number }) | undefined;
  private number = 0;
  private pending = '';
  private table: ProcessReading[] = [];
  private reasons: Reason[] = [];
  private lastAt = 0;
  private roseAt = Number.NaN;
  private litAt = Number.NaN;

  constructor(private readonly folder: Bounded) {
    this.maxSegmentBytes = folder.maxBytes / 8;
  }

  get segmentNumber(): number {
    return this.number;
  }

  onTick({ snapshot, verdict: { reasons } }: Tick): void {
    const { at } = snapshot;
    const isRise = hasRisen(reasons, this.reasons);
    if (this.isSegmentOver(at)) this.beginSegment(at);
    this.add(snapshot);
    this.reasons = reasons;
    if (reasons.length > 0) this.litAt = at;
    if (isRise) this.keepLead(at);
    // While lit, the machine may go down at any moment, and its last seconds are the ones that explain it.
    const isUrgent = isRise || (reasons.length > 0 && this.isLitFlushDue(at));
    if (this.isFlushDue(at) || isUrgent || this.pending.length > MAX_PENDING_CHARACTERS) this.flush();
  }

  close(): void {
    this.flush();
  }

  private isSegmentOver(at: number): boolean {
    const segment = this.segment;
    if (!segment || at < this.lastAt) return true;
    return at - segment.from >= SEGMENT_SPAN_MS || segment.bytes >= this.maxSegmentBytes;
  }

  private beginSegment(at: number): void {
    this.flush();
    const { path, maxBytes } = this.folder;
    const segments = listSegments(path);
    const isKept = elapsedMs(this.roseAt, at) < KEPT_AFTER_RISE_MS && elapsedMs(this.litAt, at) < KEPT_AFTER_LIT_MS;
    this.number = Math.max(this.number, segments.at(-1)?.number ?? 0) + 1;
    this.segment = { number: this.number, from: at, isKept, bytes: 0 };
    this.table = [];
    pruneSegments({ path, maxBytes: maxBytes - this.maxSegmentBytes }, segments, at);
  }

  private add(snapshot: Snapshot): void {
    const table = snapshot.processes;
    const line = table ? { ...snapshot, processes: encodeProcesses(table, this.table) } : snapshot;
    this.pending += `${JSON.stringify(line)}\n`;
    this.table = table ?? this.table;
    this.lastAt = snapshot.at;
  }

  /** Marks all that the rolling trace holds as kept, since it leads up to this rise. */
  private keepLead(at: number): void {
    this.roseAt = at;
    if (!this.segment || this.segment.isKept) return;
    keepAllSegments(this.folder.path);
    this.segment.isKept = true;
  }

  /** Each write is a whole gzip member, so a torn one costs only itself. After a failure a new segment begins. */
  private flush(): void {
    const segment = this.segment;
    if (!segment || !this.pending) return;
    const path = segmentPath(this.folder.path, segment);
    const member = gzipSync(this.pending, LIGHT_GZIP);
    this.pending = '';
    try {
      if (segment.bytes === 0) inFolderOf(path, () => writeFileSync(path, member, { mode: 0o600 }));
      else appendToExisting(path, member);
      segment.bytes += member.length;
    } catch (error) {
      this.segment = undefined;
      if (segment.bytes === 0) rmSync(path, { force: true });
      throw error;
    }
  }
}
