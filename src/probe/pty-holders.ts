import type { Limit, ProcessReading } from '../core/snapshot.ts';
import type { Effort, OnFault, ProcessTable } from '../process/types.ts';
import { SideProbe } from './side-probe.ts';

const EVERY_MS = 30_000;
const TIMEOUT_MS = 20_000;
/** Well below any sensible alert, so that the holders are known by the time one is raised. */
const MATTERS_FROM_SHARE = 0.3;
/** While the light is lit, fewer than this are just the person's terminal tabs. */
const MATTERS_LIT_FROM_COUNT = 16;

/** Who holds the pseudo-terminals. That means looking at every open file, so only while they run short. */
export class PtyHolders {
  private readonly probe: SideProbe<Map<string | undefined, number>>;
  private byIdentity?: Map<string | undefined, number> | null;
  private usedAtCount = 0;

  constructor(
    private readonly table: ProcessTable,
    now: () => number,
    onFault: OnFault,
  ) {
    this.probe = new SideProbe(TIMEOUT_MS, now, (error) => onFault('ptys', error));
  }

  start(ptys: Limit | null | undefined, processes: ProcessReading[], effort: Effort): Promise<void> | undefined {
    if (!ptys || (ptys.used < MATTERS_FROM_SHARE * ptys.max && !(effort.lit && ptys.used >= MATTERS_LIT_FROM_COUNT))) {
      this.byIdentity = undefined;
      return undefined;
    }
    const isUnchanged = this.byIdentity && ptys.used === this.usedAtCount;
    return this.probe.start(isUnchanged ? 10 * EVERY_MS : this.byIdentity === undefined ? 0 : EVERY_MS, async () => {
      this.usedAtCount = ptys.used;
      const counts = await this.table.countPtys(processes.map(({ pid }) => pid));
      return new Map(
        processes.flatMap(({ pid, identity }) => (counts.has(pid) ? [[identity, counts.get(pid) as number]] : [])),
      );
    });
  }

  /** Copies the holders: snapshots share their readings. */
  annotate(processes: ProcessReading[]): ProcessReading[] {
    const fresh = this.probe.take();
    if (fresh !== undefined) this.byIdentity = fresh;
    const { byIdentity } = this;
    if (!byIdentity) return processes;
    return processes.map((process) => {
      const ptys = byIdentity.get(process.identity);
      return ptys ? { ...process, ptys } : process;
    });
  }
}
