import { Cadence } from '../../core/cadence.ts';
import { sumOf } from '../../core/lists.ts';
import type { FileReading, ProcessReading } from '../../core/snapshot.ts';
import { MINUTE_MS, MiB } from '../../core/units.ts';
import type { Variables } from '../../process/launch.ts';
import type { Effort, ProcessTable } from '../../process/types.ts';
import type { Volume } from '../volumes/volume-watch.ts';
import { surveyFiles } from './survey.ts';
import { keyOf, remeasure, type WatchedFile } from './watched-file.ts';

interface FileContext {
  effort: Effort;
  volumes: Volume[];
  /** Whether the path is on a mount that does not answer. */
  isDead(path: string): boolean;
  /** The user's own. */
  processes: ProcessReading[];
  /** Ours, and each living session's. */
  environments: Variables[];
}

const WATCH_LIMIT = 200;
const LIST_LIMIT = 32;
/** When this much space has gone that the watched files do not explain, the search for a writer starts. */
const UNEXPLAINED_BYTES = 128 * MiB;
/** On a roomy disk it takes this share of the free space. Any pace that raises an alert passes it within seconds. */
const UNEXPLAINED_SHARE = 0.01;
/** A file's writer has itself written at least this share of what the file gained. */
const WRITERS_SHARE = 0.5;
const SURVEY_EVERY_MS = { urgent: 5000, writerUnknown: 30_000, lit: 2 * MINUTE_MS, calm: 10 * MINUTE_MS };

/** What grows comes first, so that old large files never crowd it out. */
function byUrgency(a: WatchedFile, b: WatchedFile): number {
  return Number(!!b.isGrowing) - Number(!!a.isGrowing) || (b.seen?.bytes ?? 0) - (a.seen?.bytes ?? 0);
}

/** Files that could fill the disk. To find them is costly, so between surveys those already known are only measured. */
export class FileWatch {
  private readonly surveys = new Cadence();
  private watched: WatchedFile[] = [];
  /** By mount point: the most that free space and the watched files came to since the last survey. */
  private readonly accountedBytes = new Map<string, number>();
  private wasLit = false;

  constructor(
    private readonly table: ProcessTable,
    private readonly now: () => number,
  ) {}

  async read(context: FileContext): Promise<FileReading[]> {
    const written = this.watched.filter(({ pid }) => pid !== undefined);
    const living = new Set(written.length > 0 ? context.processes.map(({ pid }) => pid) : []);
    for (const file of written) if (!living.has(file.pid as number)) file.pid = undefined;
    this.watched = await this.measure(
      this.watched.filter(({ deleted, pid }) => !deleted || pid),
      context,
    );
    if (this.surveys.take(this.now(), SURVEY_EVERY_MS[this.urgency(context)])) await this.survey(context);
    for (const volume of context.volumes) {
      if (this.unexplainedBytes(volume) <= 0) this.accountedBytes.set(volume.reading.mount, this.account(volume));
    }
    await this.checkWriters();
    return this.watched
      .filter(({ isAgents, deleted, hasGrown }) => isAgents || deleted || hasGrown)
      .slice(0, LIST_LIMIT)
      .map(({ path, seen, pid, isShared, isOnlyHeld, deleted, volume }) => ({
        path,
        bytes: seen?.bytes ?? 0,
        writer: isShared || isOnlyHeld ? undefined : pid,
        deleted: deleted || undefined,
        volume,
      }));
  }

  /** A flood's writer may be ended, and a file's one holder need not be that: others write, and close it again. */
  private async checkWriters(): Promise<void> {
    const growing = this.watched.filter(({ pid, isGrowing, deleted }) => pid && isGrowing && !deleted);
    if (growing.length === 0) return;
    const counters = await this.table.readIoBytes(growing.map(({ pid }) => pid as number)).catch(() => undefined);
    for (const file of growing) {
      const { pid = 0, seen, tally } = file;
      const bytes = seen?.bytes ?? 0;
      const counter = counters?.get(pid);
      if (!counter || bytes === tally?.bytes) continue;
      const written = counter.written ?? counter.bytes;
      // What a file gained since it was emptied is not known, so the last finding stands.
      if (tally?.pid !== pid) file.isOnlyHeld = true;
      else if (bytes > tally.bytes) file.isOnlyHeld = written - tally.written < WRITERS_SHARE * (bytes - tally.bytes);
      file.tally = { pid, written, bytes };
    }
  }

  /** Free space and the watched files together, which only a writer that we do not watch can lower. */
  private account({ reading: { mount, freeBytes } }: Volume): number {
    return freeBytes + sumOf(this.watched, ({ seen, volume }) => (volume === mount && seen?.bytes) || 0);
  }

  private unexplainedBytes(volume: Volume): number {
    return (this.accountedBytes.get(volume.reading.mount) ?? 0) - this.account(volume);
  }

  private urgency(context: FileContext): keyof typeof SURVEY_EVERY_MS {
    const isSpaceGoing = context.volumes.some(
      (volume) =>
        this.unexplainedBytes(volume) > Math.max(UNEXPLAINED_BYTES, UNEXPLAINED_SHARE * volume.reading.freeBytes),
    );
    const needsSurvey = this.watched.some(
      ({ deleted, handle, isGrowing, isAgents, isWriterFresh }) =>
        (deleted && !handle && isGrowing !== false) || (isAgents && isGrowing && !isWriterFresh),
    );
    if (isSpaceGoing || needsSurvey || (context.effort.lit && !this.wasLit)) return 'urgent';
    if (this.watched.some(({ isGrowing, pid }) => isGrowing && pid === undefined)) return 'writerUnknown';
    return context.effort.lit ? 'lit' : 'calm';
  }

  private async survey(context: FileContext): Promise<void> {
    const before = new Map(this.watched.map((file) => [keyOf(file), file]));
    const found = await surveyFiles(this.table, context.processes, context.environments, context.isDead);
    const files = found.map((file) => {
      const { seen, isGrowing, hasGrown, volume, tally, isOnlyHeld } = before.get(keyOf(file)) ?? {};
      return { ...file, seen, isGrowing, hasGrown, volume, tally, isOnlyHeld, isWriterFresh: isGrowing };
    });
    this.watched = await this.measure(files, context);
    this.accountedBytes.clear();
    this.wasLit = context.effort.lit;
  }

  /** One at a time: a dead mount then holds one thread of the pool, not all. */
  private async measure(files: WatchedFile[], { volumes, isDead }: FileContext): Promise<WatchedFile[]> {
    const kept: WatchedFile[] = [];
    for (const file of files) if (!isDead(file.path) && (await remeasure(file, volumes, this.now))) kept.push(file);
    return kept.sort(byUrgency).slice(0, WATCH_LIMIT);
  }
}
