// Chooses the busy process that each hog chart follows.

import { safeName } from '../core/safe-text.ts';
import { onlyBuilds } from '../programs/catalogue.ts';
import { BUSY_BY_NATURE } from './busy.ts';
import { chartIdsOf } from './charts.ts';
import { mayBeWorking } from './data-flow.ts';
import { isBuildOrTest, isOrphanedWorker, isOurs } from './groups.ts';
import type { WatchedProcess } from './observation.ts';
import { fillSlots } from './slots.ts';

/** To take a slot, a process must be this much busier. */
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
  byChart = new Map<string, WatchedProcess>();

  scan(processes: WatchedProcess[], uid: number): void {
    const busy = processes.filter(
      ({ reading, cores, isKept }) => cores > 0 && reading.uid === uid && !isKept && !BUSY_BY_NATURE.has(reading.kind),
    );
    const others = busy.filter((watched) => !isBusyByKind(watched) && !isOurs(watched));
    const workers = [...busy.filter(isBusyByKind), ...others.filter(mayBeWorking)];
    this.byChart = new Map([
      ...this.fill(chartIdsOf('work_hog'), workers, coresOf),
      ...this.fill(chartIdsOf('hog'), others, suspectCoresOf),
    ]);
  }

  /** By chart id, for the charts' titles. */
  subjects(): Record<string, string> {
    return Object.fromEntries(
      Array.from(this.byChart, ([id, { reading }]) => [id, `${safeName(reading.name)} ${reading.pid}`]),
    );
  }

  private fill(ids: string[], rivals: WatchedProcess[], claimOf: typeof coresOf): [string, WatchedProcess][] {
    const { byChart } = this;
    rivals.sort((a, b) => claimOf(b) - claimOf(a));
    // Use beyond one core only breaks a tie, so that a newcomer cannot displace a spinner that has long been timed.
    const filled = fillSlots(ids, byChart, rivals, (watched) => Math.min(1, claimOf(watched)), LEAD);
    return filled.filter(([id, watched]) => (byChart.get(id) ?? watched) === watched);
  }
}
