// Chooses the busy process that each hog chart follows.
import { largest } from '../core/lists.ts';
import { safeName } from '../core/safe-text.ts';
import type { ProcessKind } from '../core/snapshot.ts';
import { chartIdsOf } from './charts.ts';
import { isBuildOrTest } from './groups.ts';
import type { WatchedProcess } from './observation.ts';

/** Keeping cores busy is what these are for. */
const NEVER_HOGS: ReadonlySet<ProcessKind> = new Set(['vm', 'model', 'system']);

/** To take a slot, a process must be this much busier. Else equal ones would trade places, and none be timed for long. */
const LEAD = 1.15;

const isAtWork = (watched: WatchedProcess): boolean => isBuildOrTest(watched) && watched.standing !== 'disposable';

/** A slot stays empty for one scan between two processes, so that a rule which times it never adds their times. */
export class HogSlots {
  readonly byChart = new Map<string, WatchedProcess>();

  scan(processes: WatchedProcess[], uid: number): void {
    const busy = processes.filter(
      ({ reading, cores, isKept }) => cores > 0 && reading.uid === uid && !isKept && !NEVER_HOGS.has(reading.kind),
    );
    this.fill(chartIdsOf('work_hog'), new Set(busy.filter(isAtWork)));
    this.fill(chartIdsOf('hog'), new Set(busy.filter((watched) => !isAtWork(watched))));
  }

  /** By chart id, for the charts' titles. */
  subjects(): Record<string, string> {
    return Object.fromEntries(
      Array.from(this.byChart, ([id, { reading }]) => [id, `${safeName(reading.name)} ${reading.pid}`]),
    );
  }

  private fill(slots: string[], waiting: Set<WatchedProcess>): void {
    const { byChart } = this;
    const empty = slots.filter((id) => !byChart.has(id));
    for (const id of slots) {
      const holder = byChart.get(id);
      if (holder && !waiting.delete(holder)) byChart.delete(id);
    }
    const busiestWaiting = (): WatchedProcess | undefined => largest(waiting, (watched) => watched.cores);
    for (const id of empty) {
      const next = busiestWaiting();
      if (next && waiting.delete(next)) byChart.set(id, next);
    }
    // Use beyond one core does not count here, so that a newcomer cannot displace a spinner that has long been timed.
    const waitingCores = Math.min(1, busiestWaiting()?.cores ?? 0);
    const coresOn = (id: string): number => byChart.get(id)?.cores ?? 0;
    const weakest = largest(slots, (id) => -coresOn(id));
    if (weakest && waitingCores > LEAD * coresOn(weakest)) byChart.delete(weakest);
  }
}
