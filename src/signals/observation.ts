// What `Signals` knows of the machine, and hands to the verdict.
import type { Sample } from '../core/chart.ts';
import type { Activity } from '../core/session.ts';
import type { DiskReading, FileReading, Machine, ProcessReading } from '../core/snapshot.ts';
import type { Owner, Table } from '../core/verdict.ts';
import { START_SLACK_MS } from '../process/facts.ts';
import { walkUp } from '../process/tree.ts';
import type { MemoryAccounts } from './memory-accounts.ts';
import type { Readings } from './readings.ts';
import type { Span, Trend } from './trend.ts';
import type { Size, Usage } from './usage.ts';

export interface WatchedSession extends Owner, Activity {
  /** Its process is a host, which serves several sessions. Without a `thread`, this stands for any one of them. */
  isHosted?: boolean;
  /** Of its whole tree's memory. */
  trend: Trend;
}

/** A process's row in the table of who-may-end-what.ts, which explains each. */
export type Standing = 'command' | 'disposable' | 'wanted' | 'protected';

export interface WatchedProcess extends Usage {
  reading: ProcessReading;
  parent?: WatchedProcess;
  /** The outermost living session above it, or itself if it is one; else the ended session that started it. */
  session?: WatchedSession;
  /** Some link between it and that session is a guess. */
  isGuessed: boolean;
  /** It is a session of its own, though another may have started it. */
  isSession: boolean;
  /** The user marked it, or an ancestor, as wanted. */
  isKept: boolean;
  standing: Standing;
  /** The test runner that started it has gone. */
  hasLostRunner?: boolean;
  /** Since when it has had no child, and has read and written nothing. Followed only for shells. */
  quietSince: number;
  /** The bytes that it reads and writes, averaged over about a minute. Known only for what is busy. */
  dataPerSecond?: number;
  /** Its places in each table, from when they were first counted. */
  held?: Partial<Record<Table, Size>>;
  /** How many scans it has been in. */
  scans: number;
}

/** Names a process, in a trace too, where it has no identity. */
export const birthOf = ({ reading }: WatchedProcess): string => `${reading.pid}@${reading.startedAt}`;

/** A script that keeps calling itself makes a chain thousands deep, and to walk it all for each link would take seconds. */
const MAX_DEPTH = 64;

/** The process, and then its ancestors. */
export function withAncestors(watched: WatchedProcess): WatchedProcess[] {
  let depth = 0;
  return walkUp(watched, ({ parent }) => (++depth < MAX_DEPTH ? parent : undefined));
}

/** The same for the processes of one pipeline. A trace without process groups has only their parent to go by. */
export const jobOf = ({ reading }: WatchedProcess): number => reading.pgid ?? -reading.ppid;

/** The stages of a pipeline are siblings, and start together. */
export const mayBeStages = ({ reading: a }: WatchedProcess, { reading: b }: WatchedProcess): boolean =>
  a !== b && a.ppid === b.ppid && Math.abs(a.startedAt - b.startedAt) <= START_SLACK_MS;

export interface WatchedContainer extends Usage {
  id?: string;
  name: string;
  image?: string;
  stopDeletes?: boolean;
  /** When it was seen to restart, within the last hour. */
  restartedAt: number[];
}

export interface WatchedFile extends Size {
  reading: FileReading;
}

/** What a volume can run out of. */
export type Supply = 'bytes' | 'inodes';

export interface Stock {
  free: number;
  total: number;
  /** How much goes in a second, steadily over each span. */
  rates: Partial<Record<Span, number | null>>;
}

/** Its size is what it holds. A supply that it does not count is left out. */
export interface WatchedVolume extends Size {
  reading: DiskReading;
  isHome: boolean;
  stocks: Partial<Record<Supply, Stock>>;
}

/** All that is known of the machine at one moment. Its lists are valid until the next snapshot is observed. */
export interface Observation {
  at: number;
  machine: Machine;
  readings: Readings;
  /** The sections that could not be measured. */
  blind: string[];
  sample: Sample;
  processes: WatchedProcess[];
  /** Those of `processes` that ended sessions left running. */
  left: WatchedProcess[];
  /** Of the last scan of the process table. */
  totals: { allBytes: number; modelBytes: number; leftovers: Usage; unusedCores: number };
  memoryAccounts?: MemoryAccounts;
  containers: WatchedContainer[];
  files: WatchedFile[];
  /** Those that are measured, the home's among them. */
  volumes: WatchedVolume[];
  /** By chart id: the volume that each chart of space or inodes follows. */
  volumeSlots: Map<string, WatchedVolume>;
  /** By chart id: the process that each hog chart follows. */
  hogs: Map<string, WatchedProcess>;
  /** The value of a bar in health.d, where it is known. */
  barOf(name: string): number | undefined;
}
