import { Cadence } from '../../core/cadence.ts';
import { sumOf } from '../../core/lists.ts';
import type { DiskReading, FileReading, ProcessReading } from '../../core/snapshot.ts';
import { MINUTE_MS, MiB } from '../../core/units.ts';
import type { Variables } from '../../process/launch.ts';
import type { Effort, ProcessTable } from '../../process/types.ts';
import { surveyFiles } from './survey.ts';
import { keyOf, remeasure, type WatchedFile } from './watched-file.ts';

interface FileContext {
  effort: Effort;
  /** The volume that is watched, and its device. */
  disk: DiskReading;
  device: number;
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
const SURVEY_EVERY_MS = { urgent: 5000, writerUnknown: 30_000, lit: 2 * MINUTE_MS, calm: 10 * MINUTE_MS };

/** What grows comes first, so that old large files never crowd it out. */
function byUrgency(a: WatchedFile, b: WatchedFile): number {
  return Number(!!b.isGrowing) - Number(!!a.isGrowing) || (b.seen?.bytes ?? 0) - (a.seen?.bytes ?? 0);
}

/** Files that could fill the disk. To find them is costly, so between surveys those already known are only measured. */
export class FileWatch {
  private readonly surveys = new Cadence();
  private watched: WatchedFile[] = [];
  /** The most that free space and the watched files came to since the last survey. */
  private accountedBytes = 0;
  private wasLit = false;

  constructor(
    private readonly table: ProcessTable,
    private readonly now: () => number,
  ) {}

  async read(context: FileContext): Promise<FileReading[]> {
    const living = new Set(context.processes.map(({ pid }) => pid));
    for (const file of this.watched) if (file.pid !== undefined && !living.has(file.pid)) file.pid = undefined;
    this.watched = await this.measure(
      this.watched.filter(({ deleted, pid }) => !deleted || pid),
      context,
    );
    if (this.surveys.take(this.now(), SURVEY_EVERY_MS[this.urgency(context)])) await this.survey(context);
    this.accountedBytes = Math.max(this.accountedBytes, this.account(context));
    return this.watched
      .filter(({ isAgents, deleted, hasGrown }) => isAgents || deleted || hasGrown)
      .slice(0, LIST_LIMIT)
      .map(({ path, seen, pid, deleted }) => ({
        path,
        bytes: seen?.bytes ?? 0,
        writer: pid,
        deleted: deleted || undefined,
      }));
  }

  /** Free space and the watched files together, which only a writer that we do not watch can lower. */
  private account({ disk }: FileContext): number {
    return disk.freeBytes + sumOf(this.watched, ({ seen }) => seen?.bytes ?? 0);
  }

  private urgency(context: FileContext): keyof typeof SURVEY_EVERY_MS {
    const worthFindingBytes = Math.max(UNEXPLAINED_BYTES, UNEXPLAINED_SHARE * context.disk.freeBytes);
    const isSpaceGoing = this.accountedBytes - this.account(context) > worthFindingBytes;
    const needsSurvey = this.watched.some(
      ({ deleted, handle, isGrowing }) => deleted && !handle && isGrowing !== false,
    );
    if (isSpaceGoing || needsSurvey || (context.effort.lit && !this.wasLit)) return 'urgent';
    if (this.watched.some(({ isGrowing, pid }) => isGrowing && pid === undefined)) return 'writerUnknown';
    return context.effort.lit ? 'lit' : 'calm';
  }

  private async survey(context: FileContext): Promise<void> {
    const before = new Map(this.watched.map((file) => [keyOf(file), file]));
    const found = await surveyFiles(this.table, context.processes, context.environments);
    const files = found.map((file) => {
      const { seen, isGrowing, hasGrown } = before.get(keyOf(file)) ?? {};
      return { ...file, seen, isGrowing, hasGrown };
    });
    this.watched = await this.measure(files, context);
    this.accountedBytes = 0;
    this.wasLit = context.effort.lit;
  }

  /** One at a time: a dead mount then holds one thread of the pool, not all. */
  private async measure(files: WatchedFile[], { device }: FileContext): Promise<WatchedFile[]> {
    const kept: WatchedFile[] = [];
    for (const file of files) if (await remeasure(file, device, this.now)) kept.push(file);
    return kept.sort(byUrgency).slice(0, WATCH_LIMIT);
  }
}
