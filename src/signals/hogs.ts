// Chooses the busy process that each hog chart follows.

import { largest } from '../core/lists.ts';
import { safeName } from '../core/safe-text.ts';
import { onlyBuilds } from '../programs/catalogue.ts';
import { chartIdsOf } from './charts.ts';
import { BUSY_BY_NATURE, mayBeWorking } from './data-flow.ts';
import { isBuildOrTest, isOrphanedWorker, isOurs } from './groups.ts';
import type { WatchedProcess } from './observation.ts';

/** To take a slot, a process must be this much busier. Else equal ones would trade places, and none be timed for long. */
const LEAD = 1.15;

/** One that moves data gives way to any that may be spinning, or a few jobs would hide every runaway. */
const WORKING_WEIGHT = 0.7;

/** A call or a game in the person's browser holds a core as rightly as a build does. */
const isBusyByKind = (watched: WatchedProcess): boolean =>
  watched.reading.kind === 'browser' ||
  (watched.reading.kind === 'server' && !!watched.reading.listens && onlyBuilds(watched.reading.tool)) ||
  (isBuildOrTest(watched) && watched.standing !== 'disposable' && !isOrphanedWorker(watched));

const coresOf = ({ cores }: WatchedProcess): number => cores;

const suspectCoresOf = (watched: WatchedProcess): number =>
  mayBeWorking(watched) ? WORKING_WEIGHT * Math.min(1, watched.cores) : watched.cores;

/** A slot stays empty for one scan between two processes, so that a rule which times it never adds their times. */
export class HogSlots {
  readonly byChart = new Map<string, WatchedProcess>();

  scan(processes: WatchedProcess[], uid: number): void {
    const busy = processes.filter(
      ({ reading, cores, isKept }) => cores > 0 && reading.uid === uid && !isKept && !BUSY_BY_NATURE.has(reading.kind),
    );
    const others = busy.filter((watched) => !isBusyByKind(watched) && !isOurs(watched));
    this.fill(chartIdsOf('work_hog'), new Set([...busy.filter(isBusyByKind), ...others.filter(mayBeWorking)]), coresOf);
    this.fill(chartIdsOf('hog'), new Set(others), suspectCoresOf);
  }

  /** By chart id, for the charts' titles. */
  subjects(): Record<string, string> {
    return Object.fromEntries(
      Array.from(this.byChart, ([id, { reading }]) => [id, `${safeName(reading.name)} ${reading.pid}`]),
    );
  }

  private fill(slots: string[], waiting: Set<WatchedProcess>, claimOf: typeof coresOf): void {
    const { byChart } = this;
    const empty = slots.filter((id) => !byChart.has(id));
    for (const id of slots) {
      const holder = byChart.get(id);
      if (holder && !waiting.delete(holder)) byChart.delete(id);
    }
    const busiestWaiting = (): WatchedProcess | undefined => largest(waiting, claimOf);
    for (const id of empty) {
      const next = busiestWaiting();
      if (next && waiting.delete(next)) byChart.set(id, next);
    }
    // Use beyond one core does not count here, so that a newcomer cannot displace a spinner that has long been timed.
    const claim = (watched?: WatchedProcess): number => (watched ? Math.min(1, claimOf(watched)) : 0);
    const weakest = largest(slots, (id) => -claim(byChart.get(id)));
    if (weakest && claim(busiestWaiting()) > LEAD * claim(byChart.get(weakest))) byChart.delete(weakest);
  }
}
