import type { ChartSpec } from '../core/chart.ts';
import { largest } from '../core/lists.ts';
import type { ProcessKind } from '../core/snapshot.ts';
import { HOG_CHARTS, WORK_HOG_CHARTS } from './charts.ts';
import type { WatchedProcess } from './observation.ts';

/** Busy cores are what these are for. */
const NEVER_HOGS: ReadonlySet<ProcessKind> = new Set(['vm', 'model', 'system']);

/** A challenger must lead by this much, or equal processes would trade places and none would be timed for long. */
const LEAD = 1.15;

const isAtWork = ({ reading, standing }: WatchedProcess): boolean =>
  (reading.kind === 'build' || reading.kind === 'test') && standing !== 'disposable';

/**
 * Seats the busiest processes on a fixed set of charts. A seat stays empty for one scan between two processes, so
 * that a rule which times the chart never adds their times together.
 */
export class HogSeats {
  readonly seated = new Map<string, WatchedProcess>();

  scan(processes: WatchedProcess[], uid: number): void {
    const busy = processes.filter(
      ({ reading, cores, isKept }) => cores > 0 && reading.uid === uid && !isKept && !NEVER_HOGS.has(reading.kind),
    );
    this.#seat(WORK_HOG_CHARTS, new Set(busy.filter(isAtWork)));
    this.#seat(HOG_CHARTS, new Set(busy.filter((watched) => !isAtWork(watched))));
  }

  #seat(charts: ChartSpec[], waiting: Set<WatchedProcess>): void {
    const empty = charts.filter(({ id }) => !this.seated.has(id));
    for (const { id } of charts) {
      const holder = this.seated.get(id);
      if (holder && !waiting.delete(holder)) this.seated.delete(id);
    }
    const busiestWaiting = (): WatchedProcess | undefined => largest(waiting, (watched) => watched.cores);
    for (const { id } of empty) {
      const next = busiestWaiting();
      if (next && waiting.delete(next)) this.seated.set(id, next);
    }
    // Beyond one core, more is no more of a hog: a newcomer must not unseat one that has been timed for long.
    const challenge = Math.min(1, busiestWaiting()?.cores ?? 0);
    const coresOn = ({ id }: ChartSpec): number => this.seated.get(id)?.cores ?? 0;
    const weakest = largest(charts, (chart) => -coresOn(chart));
    if (weakest && challenge > LEAD * coresOn(weakest)) this.seated.delete(weakest.id);
  }
}
