import { groupBy, lostFrom } from '../core/lists.ts';
import type { ProcessReading } from '../core/snapshot.ts';
import { MiB, SECOND_MS } from '../core/units.ts';
import type { ListedProcess } from '../core/verdict.ts';
import { isKept } from '../process/facts.ts';
import { canBeParent } from '../process/tree.ts';
import { runsTasks } from '../programs/catalogue.ts';
import { isServerIfListening } from '../programs/classify.ts';
import { type WatchedProcess, withAncestors } from './observation.ts';
import { isUnbroken } from './readings.ts';
import type { SavedSignals } from './saved-signals.ts';
import { Averager, firstSize } from './usage.ts';

/** Smaller processes are never a culprit by their growth, so their past is not worth a write. */
const WORTH_SAVING_BYTES = 64 * MiB;

/**
 * A test that a mere task started, as `npm test` or `tox` does, runs on and reports without it. A daemon that a test
 * started has left the test's process group, so as to outlive it.
 */
const wasWorkerOf = (runner: ProcessReading, { kind, tool, pgid }: ProcessReading): boolean =>
  runner.kind === 'test' && !runsTasks(runner.tool) && kind === 'test' && tool === runner.tool && pgid === runner.pgid;

/** A trace may say that an unknown program listens, and leave its kind as it was. */
const withServerKind = (reading: ProcessReading): ProcessReading =>
  reading.listens && reading.kind === 'other' && isServerIfListening(reading, reading.name)
    ? { ...reading, kind: 'server' }
    : reading;

function followHeld(watched: WatchedProcess, averager: Averager): void {
  watched.held ??= {};
  for (const table of ['files', 'watches', 'ports'] as const) {
    const count = watched.reading[table];
    if (!count) continue;
    watched.held[table] ??= firstSize(count, false);
    averager.addSize(watched.held[table], count);
  }
}

/** Follows each process from scan to scan: its CPU use, its growth and its parent. */
export class ProcessTracker {
  readonly byPid = new Map<number, WatchedProcess>();
  list: WatchedProcess[] = [];
  private scannedAt?: number;
  private hasKept = false;

  constructor(private saved: SavedSignals['processes'] = []) {}

  scan(at: number, readings: ProcessReading[]): void {
    const lastAt = this.scannedAt;
    const isContinuous = lastAt !== undefined && isUnbroken(lastAt, at);
    const averager = new Averager(at, lastAt);
    const before = this.list;
    const started: WatchedProcess[] = [];
    this.list = readings.map((given) => {
      const reading = withServerKind(given);
      const known = this.byPid.get(reading.pid);
      if (known?.reading.startedAt !== reading.startedAt) {
        const watched = this.startWatching(reading, at, lastAt);
        averager.begin(watched, reading.startedAt);
        started.push(watched);
        return watched;
      }
      averager.addSize(known, reading.memoryBytes);
      if (isContinuous) averager.addCpu(known, reading.cpuSeconds - known.reading.cpuSeconds, known.scans === 1);
      else known.cores = 0;
      known.scans = isContinuous ? known.scans + 1 : 1;
      // A Mac has no such counter, so there whatever has input is taken to be reading it.
      const movesData = reading.ioBytes === undefined ? reading.hasInput : reading.ioBytes !== known.reading.ioBytes;
      if (movesData) known.quietSince = at;
      known.reading = reading;
      if (reading.files || reading.watches || reading.ports) followHeld(known, averager);
      return known;
    });
    // A new map for each scan would outlive the young generation, and double the monitor's full collections.
    for (const { reading } of lostFrom(before, this.list)) this.byPid.delete(reading.pid);
    for (const watched of started) this.byPid.set(watched.reading.pid, watched);
    this.linkParents(at);
    this.scannedAt = at;
    this.saved = [];
  }

  /** Marks the kept processes and all below them. Returns whether any mark may have changed. */
  markKept(kept: ListedProcess[]): boolean {
    if (kept.length === 0 && !this.hasKept) return false;
    this.hasKept = kept.length > 0;
    const isListed = ({ reading }: WatchedProcess): boolean => isKept(kept, reading);
    for (const watched of this.list) watched.isKept = this.hasKept && withAncestors(watched).some(isListed);
    return true;
  }

  save(): SavedSignals['processes'] {
    return this.list
      .filter(({ bytes }) => bytes >= WORTH_SAVING_BYTES)
      .map((p) => [p.reading.pid, p.reading.startedAt, Math.round(p.minutesAgoBytes), Math.round(p.hourAgoBytes)]);
  }

  private startWatching(reading: ProcessReading, at: number, lastAt: number | undefined): WatchedProcess {
    const isNew = lastAt !== undefined;
    const ageSeconds = Math.max(1, (at - reading.startedAt) / SECOND_MS);
    const watched: WatchedProcess = {
      reading,
      ...firstSize(reading.memoryBytes, isNew),
      cores: isNew ? reading.cpuSeconds / ageSeconds : 0,
      isGuessed: false,
      isSession: false,
      isKept: false,
      standing: 'protected',
      quietSince: at,
      scans: 1,
    };
    const saved = this.saved.find(([pid, startedAt]) => pid === reading.pid && startedAt === reading.startedAt);
    if (saved) [, , watched.minutesAgoBytes, watched.hourAgoBytes] = saved;
    return watched;
  }

  private linkParents(at: number): void {
    this.list.forEach((watched) => {
      const parent = this.byPid.get(watched.reading.ppid);
      const before = watched.parent;
      watched.parent = parent && canBeParent(parent.reading, watched.reading) ? parent : undefined;
      // A runner may come and go between two scans, and then only what its worker is shows that there was one.
      // No system program starts a worker, so here any of them counts as an adopter, and not only an init.
      const isAdopted = watched.reading.isWorker && (watched.reading.ppid === 1 || parent?.reading.kind === 'system');
      if (isAdopted || (before && before !== watched.parent && wasWorkerOf(before.reading, watched.reading)))
        watched.hasLostRunner = true;
      if (watched.parent) watched.parent.quietSince = at;
    });
    // What has workers below it is the runner itself, and has lost only its launcher.
    const below = this.list.filter(({ parent, reading }) => parent?.hasLostRunner && reading.kind === 'test');
    for (const [parent, tests] of groupBy(below, (watched) => watched.parent)) {
      if (parent && tests.length > 1 && !parent.reading.isWorker) parent.hasLostRunner = false;
    }
  }
}
