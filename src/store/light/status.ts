// The detail behind the verdict, for `watch` and `sessions`. It names projects, so it is not in the published folder.
import * as z from 'zod/mini';
import { ALERT_STATUSES } from '../../core/alert.ts';
import { elapsedMs } from '../../core/cadence.ts';
import { attempt } from '../../core/errors.ts';
import { SYSTEMS } from '../../core/kinds.ts';
import { soundEntries } from '../../core/lenient.ts';
import { SECOND_MS } from '../../core/units.ts';
import { VERDICT_LIFE_MS, verdictSchema } from '../../core/verdict.ts';
import { tryStat, writeAtomically } from '../files.ts';
import type { Home } from '../home.ts';
import { stateFile } from '../state-file.ts';

export const SERIES_STEP_MS = 10 * SECOND_MS;
export const SERIES_POINTS = 30;
/** A watcher says so at least this often. */
export const WATCHER_BEAT_MS = 5 * SECOND_MS;

/**
 * One value per step, oldest first, ending in the value now. Unless someone watches, only that.
 * `null`: not measured.
 */
const series = z.array(z.nullable(z.number()));

const alert = z.object({
  name: z.string(),
  chart: z.string(),
  status: z.enum(ALERT_STATUSES),
  units: z.string(),
  /** The process that its chart follows. */
  subject: z.optional(z.string()),
  values: series,
});

const session = z.object({
  pid: z.int(),
  startedAt: z.optional(z.number()),
  client: z.optional(z.string()),
  project: z.optional(z.string()),
  lastActiveAt: z.optional(z.number()),
  /** Of its whole tree. */
  bytes: z.number(),
  cores: z.number(),
  growthBytesPerHour: z.optional(z.number()),
  /** Another session's size includes its own. */
  isInner: z.optional(z.boolean()),
  /** What it started, like processes together, the largest first. */
  branches: z.array(z.object({ label: z.string(), count: z.number(), bytes: z.number() })),
});

const statusSchema = z.object({
  at: z.number(),
  source: verdictSchema.shape.source,
  os: z.enum(SYSTEMS),
  /** By chart id, then by dimension. */
  charts: z.record(z.string(), z.record(z.string(), series)),
  /** Only those that can be raised. */
  alerts: soundEntries(alert),
  /** The living ones, the largest first. */
  sessions: soundEntries(session),
});

export type Series = z.output<typeof series>;
export type StatusAlert = z.output<typeof alert>;
export type StatusSession = z.output<typeof session>;
export type Status = z.output<typeof statusSchema>;

const STATUS = stateFile(statusSchema);

export const writeStatus = (home: Home, status: Status): void => STATUS.write(home.status, status);

/** `undefined` unless a monitor has written it lately. Never throws. */
export function readStatus(home: Home, now = Date.now()): Status | undefined {
  const status = STATUS.read(home.status);
  return status && elapsedMs(status.at, now) <= VERDICT_LIFE_MS ? status : undefined;
}

/** Asks the monitor for the status at every tick. */
export function announceWatcher(home: Home): void {
  // In a home that cannot be written, the view only moves more slowly.
  attempt(() => {
    if (tryStat(home.state)?.isDirectory()) writeAtomically(home.watched, '');
  });
}

export function isWatched(home: Home, now: number): boolean {
  const announcedAt = tryStat(home.watched)?.mtimeMs ?? 0;
  return elapsedMs(announcedAt, now) < 2 * WATCHER_BEAT_MS;
}
