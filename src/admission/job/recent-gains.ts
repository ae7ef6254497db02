// Which of a job's processes account for its latest growth. Pure.
import { sumOf } from '../../core/lists.ts';
import { MiB } from '../../core/units.ts';
import type { ProcessFacts } from '../../process/facts.ts';
import { memoryOf } from '../../process/tree.ts';

/** Well above a steady program's jitter. */
const SPAN_BYTES = 64 * MiB;

export class RecentGains {
  /** Two looks at the job, between which its size moved by `SPAN_BYTES`. */
  private earlier: ProcessFacts[] = [];
  private later: ProcessFacts[] = [];

  see(tree: ProcessFacts[]): void {
    if (tree.length === 0 || Math.abs(memoryOf(tree) - memoryOf(this.later)) < SPAN_BYTES) return;
    [this.earlier, this.later] = [this.later, tree];
  }

  of(processes: Pick<ProcessFacts, 'pid' | 'memoryBytes'>[]): number {
    const before = new Map(this.earlier.map(({ pid, memoryBytes }) => [pid, memoryBytes]));
    return sumOf(processes, ({ pid, memoryBytes }) => Math.max(0, memoryBytes - (before.get(pid) ?? 0)));
  }
}
