// The detail behind the verdict. It names projects, so it stays out of the published folder.
import { statSync } from 'node:fs';
import type { AlertStatus } from '../core/alert.ts';
import type { Os } from '../core/snapshot.ts';
import { SECOND_MS } from '../core/units.ts';
import { VERDICT_LIFE_MS, type Verdict } from '../core/verdict.ts';
import { tryReadJson, writeAtomically } from './files.ts';
import type { Home } from './home.ts';

export const SERIES_STEP_MS = 10 * SECOND_MS;
export const SERIES_POINTS = 30;
/** A watcher says so at least this often. */
export const WATCHER_BEAT_MS = 5 * SECOND_MS;

/** One value per step, oldest first, ending in the value now. Unless someone watches, only that. `null`: not measured. */
export type Series = (number | null)[];

export interface StatusAlert {
  name: string;
  chart: string;
  status: AlertStatus;
  units: string;
  /** The process that its chart follows. */
  subject?: string;
  values: Series;
}

export interface StatusSession {
  pid: number;
  startedAt?: number;
  client?: string;
  project?: string;
  lastActiveAt?: number;
  /** Of its whole tree. */
  bytes: number;
  cores: number;
  growthBytesPerHour?: number;
  /** What it started, like processes together, the largest first. */
  branches: { label: string; count: number; bytes: number }[];
}

export interface Status {
  v: 1;
  at: number;
  source: Verdict['source'];
  os: Os;
  /** By chart id, then by dimension. */
  charts: Record<string, Record<string, Series>>;
  /** Without the feeders. */
  alerts: StatusAlert[];
  /** The living ones, the largest first. */
  sessions: StatusSession[];
}

export function writeStatus(home: Home, status: Status): void {
  writeAtomically(home.status, JSON.stringify(status));
}

/** `undefined` unless a monitor has written it lately. Never throws. */
export function readStatus(home: Home, now = Date.now()): Status | undefined {
  const status = tryReadJson(home.status) as Status | null | undefined;
  if (status?.v !== 1 || !status.charts || ![status.alerts, status.sessions].every(Array.isArray)) return undefined;
  return Math.abs(now - status.at) <= VERDICT_LIFE_MS ? status : undefined;
}

/** Asks the monitor for the status at every tick. */
export function announceWatcher(home: Home): void {
  try {
    if (statSync(home.state).isDirectory()) writeAtomically(home.watched, '');
  } catch {
    // With no monitor, or a home that cannot be written, the view only moves more slowly.
  }
}

export function isWatched(home: Home, now: number): boolean {
  const announcedAt = statSync(home.watched, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return Math.abs(now - announcedAt) < 2 * WATCHER_BEAT_MS;
}
