// Which branches of a job account for its latest growth, once the brake has blamed the job as a whole. Pure.
import { sumOf } from '../../core/lists.ts';
import { MiB } from '../../core/units.ts';
import type { ProcessFacts } from '../../process/facts.ts';
import { addedBytes, ProcessTree } from '../../process/tree.ts';

/** Well above a steady program's jitter. */
const SPAN_BYTES = 32 * MiB;
/** Of the largest gain. Stricter than the brake's share, since that leads to a pause and this to a kill. */
const GROWER_SHARE = 0.5;
/** More than a shell holds. */
const LEAST_GROWER_BYTES = 4 * MiB;

/** What these processes hold with all below them. A branch is measured whole, since its processes come and go. */
export function bytesBelow(tree: ProcessFacts[], tops: number[]): number {
  const family = new ProcessTree(tree);
  return sumOf(family.withDescendants(tops.flatMap((pid) => family.get(pid) ?? [])), (row) => addedBytes(row, family));
}

export function bytesIn(tree: ProcessFacts[]): number {
  const family = new ProcessTree(tree);
  return sumOf(tree, (row) => addedBytes(row, family));
}

export class RecentGains {
  /** Two looks, between which the job's size moved by `SPAN_BYTES`, and the last. */
  private earlier: ProcessFacts[] = [];
  private later: ProcessFacts[] = [];
  private now: ProcessFacts[] = [];
  private shortBytes = 0;

  /** `shortBytes`: how far memory is below the floor. */
  see(tree: ProcessFacts[], shortBytes = 0): void {
    if (tree.length === 0) return;
    this.shortBytes = shortBytes;
    this.now = tree;
    const movedBytes = bytesIn(tree) - bytesIn(this.later);
    // After a fall, growth counts from the bottom.
    if (Math.abs(movedBytes) >= SPAN_BYTES) [this.earlier, this.later] = [movedBytes > 0 ? this.later : tree, tree];
  }

  /** The processes that have themselves gained much of it, the largest first. */
  growersIn(tree: ProcessFacts[]): ProcessFacts[] {
    const [family, before] = [new ProcessTree(tree), new ProcessTree(this.earlier)];
    const gains = tree.map((row) => {
      const then = before.get(row.pid);
      return addedBytes(row, family) - (then ? addedBytes(then, before) : 0);
    });
    const leastGain = Math.max(1, GROWER_SHARE * Math.max(...gains));
    return tree
      .filter((row, index) => (gains[index] as number) >= leastGain && addedBytes(row, family) >= LEAST_GROWER_BYTES)
      .sort((a, b) => addedBytes(b, family) - addedBytes(a, family));
  }

  /** The largest grower, and as few more as bring memory back to the floor. The others may then fit. */
  fewestIn(tree: ProcessFacts[]): ProcessFacts[] {
    const [family, growers] = [new ProcessTree(tree), this.growersIn(tree)];
    const freedBy = (count: number): number => sumOf(growers.slice(0, count), (row) => addedBytes(row, family));
    return growers.filter((_, index) => index === 0 || freedBy(index) < this.shortBytes);
  }

  /** What share of the job's latest growth is that of the branches below these PIDs. */
  shareOf(tops: number[]): number {
    const { now, earlier } = this;
    const gained = sumOf(tops, (top) => Math.max(0, bytesBelow(now, [top]) - bytesBelow(earlier, [top])));
    return gained / Math.max(SPAN_BYTES, bytesIn(now) - bytesIn(earlier));
  }
}
