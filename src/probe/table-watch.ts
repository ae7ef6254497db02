// Who holds the system's tables. To know that means looking at every open file, so a table is counted only while it
// runs short, and again only when the kernel's own figure for it has moved.
import { sumOf } from '../core/lists.ts';
import type { Limit, Limits, ProcessReading } from '../core/snapshot.ts';
import { MINUTE_MS } from '../core/units.ts';
import { TABLES, type Table } from '../core/verdict.ts';
import type { Effort, OnFault } from '../process/types.ts';
import type { Census, Platform } from './platform.ts';
import { SCAN_EVERY_MS } from './scan-pace.ts';
import { SideProbe } from './side-probe.ts';

const TIMEOUT_MS = 20_000;
const EVERY_MS = { moved: SCAN_EVERY_MS, changed: 30_000, still: 5 * MINUTE_MS };
/** Of the table. */
const MOVED_SHARE = 0.01;

interface Counting {
  /** The field of a process that says how much it holds. */
  field: 'threads' | Exclude<Table, 'processes'>;
  /** The share in use from which it is counted, on GREEN and while lit: before any sensible alert is raised. */
  from: [green: number, lit: number];
  /** Its count is free, or keeps a pace of its own. */
  isAtEveryScan?: boolean;
}

const COUNTING: Record<Table, Counting> = {
  processes: { field: 'threads', from: [0.3, 0.05], isAtEveryScan: true },
  ptys: { field: 'ptys', from: [0.3, 0.03] },
  // A Mac's desktop alone has a tenth to a quarter open.
  files: { field: 'files', from: [0.5, 0.25] },
  watches: { field: 'watches', from: [0, 0], isAtEveryScan: true },
  ports: { field: 'ports', from: [0.2, 0.2] },
};

interface Count extends Pick<Census, 'limit'> {
  byIdentity: Map<string | undefined, number>;
}

class Holders {
  private readonly probe: SideProbe<Count>;
  /** `null` after a failure. */
  count?: Count | null;
  /** The kernel's figure: now, and at the last count. */
  figure?: Limit | null;
  private usedAtCount = 0;

  constructor(
    readonly table: Table,
    private readonly platform: Platform,
    now: () => number,
    onFault: OnFault,
  ) {
    this.probe = new SideProbe(TIMEOUT_MS, now, (error) => onFault(table, error));
  }

  matters(isLit: boolean): boolean {
    const { figure, table } = this;
    const from = COUNTING[table].from[isLit ? 1 : 0];
    return from === 0 || (!!figure && figure.used >= from * figure.max);
  }

  hasMoved(): boolean {
    const { figure, count, usedAtCount } = this;
    return count === undefined || (!!figure && Math.abs(figure.used - usedAtCount) >= MOVED_SHARE * figure.max);
  }

  start(processes: ProcessReading[], effort: Effort): Promise<void> | undefined {
    if (!this.matters(effort.lit)) return undefined;
    return this.probe.start(this.everyMs(processes, effort), async () => {
      this.usedAtCount = this.figure?.used ?? 0;
      const { byPid, limit } = await this.platform.countTable(this.table, processes, effort);
      const holders = processes.filter(({ pid }) => byPid.get(pid));
      return { limit, byIdentity: new Map(holders.map(({ pid, identity }) => [identity, byPid.get(pid) as number])) };
    });
  }

  refresh(isLit: boolean): void {
    const fresh = this.probe.take();
    if (fresh !== undefined) this.count = fresh;
    if (!this.matters(isLit)) this.count = undefined;
  }

  private everyMs(processes: ProcessReading[], { now, lit }: Effort): number {
    const { count, figure } = this;
    if (COUNTING[this.table].isAtEveryScan || count === undefined) return 0;
    const hasChanged = !count || figure?.used !== this.usedAtCount;
    if (now && hasChanged) return 0;
    // What a process held may outlast it, as its ports do.
    const stillHeld = sumOf(processes, ({ identity }) => count?.byIdentity.get(identity) ?? 0);
    const leftBehind = sumOf(count?.byIdentity.values() ?? [], (held) => held) - stillHeld;
    if (this.hasMoved() || leftBehind >= MOVED_SHARE * (figure?.max ?? 0)) return EVERY_MS.moved;
    return EVERY_MS[hasChanged && lit ? 'changed' : 'still'];
  }
}

export class TableWatch {
  private readonly all: Holders[];
  private readonly ports: Holders;
  private lastPorts?: Limits['ports'];
  private isLit = false;

  constructor(platform: Platform, now: () => number, onFault: OnFault) {
    this.all = TABLES.map((table) => new Holders(table, platform, now, onFault));
    this.ports = this.all[TABLES.indexOf('ports')] as Holders;
  }

  /** Takes the kernel's figures. Returns how soon after the last scan they call for another. */
  see(limits: Limits | null | undefined, { lit }: Effort): number {
    this.isLit = lit;
    if (limits) for (const holders of this.all) holders.figure = limits[holders.table];
    return this.ports.matters(lit) && this.ports.hasMoved() ? EVERY_MS.moved : Number.POSITIVE_INFINITY;
  }

  /** Call it after each scan. */
  start(processes: ProcessReading[], effort: Effort): Promise<unknown> {
    return Promise.all(this.all.map((holders) => holders.start(processes, effort)));
  }

  /** The kernel counts sockets, which may be far more than the ports that they take. So a high figure waits for a count. */
  complete(limits: Limits | null | undefined): Limits | null | undefined {
    const { ports, isLit } = this;
    if (!limits) return limits;
    ports.refresh(isLit);
    if (!ports.matters(isLit)) this.lastPorts = limits.ports;
    else if (ports.count !== undefined) this.lastPorts = ports.count?.limit ?? null;
    return this.lastPorts === limits.ports ? limits : { ...limits, ports: this.lastPorts };
  }

  /** Copies the holders: snapshots share their readings. */
  annotate(processes: ProcessReading[]): ProcessReading[] {
    return this.all.reduce((readings, holders) => {
      holders.refresh(this.isLit);
      const byIdentity = holders.count?.byIdentity;
      if (!byIdentity?.size) return readings;
      return readings.map((reading) => {
        const held = byIdentity.get(reading.identity);
        return held ? { ...reading, [COUNTING[holders.table].field]: held } : reading;
      });
    }, processes);
  }
}
