// Which branches of a job account for its latest growth. Pure.
// Peaks are compared, since steady work goes up and down as its processes come and go.
import { sumOf } from '../../core/lists.ts';
import { MiB } from '../../core/units.ts';
import type { ProcessFacts } from '../../process/facts.ts';
import { ProcessTree } from '../../process/tree.ts';

const SPAN_BYTES = 32 * MiB;

interface Peaks {
  ofJob: number;
  /** By PID, for the process with all below it. */
  ofBranches: Map<number, number>;
}

const NO_PEAKS: Peaks = { ofJob: 0, ofBranches: new Map() };

export class RecentGains {
  /** As they were at two looks, between which the job's peak rose by `SPAN_BYTES`, and as they are. */
  private earlier = NO_PEAKS;
  private later = NO_PEAKS;
  private now = NO_PEAKS;

  see(tree: ProcessFacts[]): void {
    if (tree.length === 0) return;
    const family = new ProcessTree(tree);
    // A fork starts out with its parent's pages.
    const ownBytes = (row: ProcessFacts): number =>
      Math.max(0, row.memoryBytes - ((row.isFork && family.parentOf(row)?.memoryBytes) || 0));
    const peakOf = (top: ProcessFacts): number =>
      Math.max(sumOf(family.withDescendants([top]), ownBytes), this.now.ofBranches.get(top.pid) ?? 0);
    this.now = {
      ofJob: Math.max(sumOf(tree, ownBytes), this.now.ofJob),
      ofBranches: new Map(tree.map((row) => [row.pid, peakOf(row)])),
    };
    if (this.now.ofJob >= this.later.ofJob + SPAN_BYTES) [this.earlier, this.later] = [this.later, this.now];
  }

  /** What share of the job's latest growth is that of the branches below these PIDs. */
  shareOf(tops: number[]): number {
    const { now, earlier } = this;
    const gained = sumOf(tops, (pid) => (now.ofBranches.get(pid) ?? 0) - (earlier.ofBranches.get(pid) ?? 0));
    return gained / Math.max(1, now.ofJob - earlier.ofJob);
  }
}
