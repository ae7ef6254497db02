import { Cadence, waitAtMost } from '../../core/cadence.ts';
import { codeOf } from '../../core/errors.ts';
import type { Limit, MemoryReading } from '../../core/snapshot.ts';
import { MINUTE_MS } from '../../core/units.ts';
import type { Table } from '../../core/verdict.ts';
import { countOpenFiles, countPtys } from '../../process/darwin/lsof.ts';
import { type Mac, SYSCTL } from '../../process/darwin/mac.ts';
import { DarwinProcessTable } from '../../process/darwin/table.ts';
import type { Effort, OnFault, ProcessTable } from '../../process/types.ts';
import { type Census, type Platform, tightest, type Vitals } from '../platform.ts';
import { countPorts, sizeOf } from '../ports.ts';
import { SideProbe } from '../side-probe.ts';
import { listPortUses } from './netstat.ts';
import { parseSysctl, SYSCTL_NAMES, type Sysctl } from './sysctl.ts';
import { checkedVmStat, VM_STAT, type VmStat } from './vm-stat.ts';

const TIMEOUT_MS = 5000;
/** How long a tick waits for its commands. A later answer goes into the next snapshot. */
const WAIT_MS = 1500;
const CALM_EVERY_MS = 6000;
const LIMITS_EVERY_MS = 10_000;
/** Above this the kernel's level is 1 whatever came before, so there is no need to ask. */
const SURELY_NORMAL_SHARE = 0.62;
/** Shares of RAM: with this much to spare and no more movement than this, a few seconds change nothing. */
const ROOM_SHARE = 0.2;
const STEADY_SHARE = 0.01;
/** Shares of a table. One that has moved by this much, or is this full, is not left unread for a minute. */
const TABLE_SHARE = { moved: 0.02, full: 0.75 };

const tablesOf = ({ files, maxFiles, sockets, portRange }: Sysctl): Record<'files' | 'ports', Limit | null> => ({
  files: tightest([{ used: files, max: maxFiles }]),
  ports: tightest([{ used: sockets, max: sizeOf(portRange) }]),
});

function isPressing(now: Limit | null, before: Limit | null): boolean {
  if (!now || !before) return false;
  return Math.abs(now.used - before.used) >= TABLE_SHARE.moved * now.max || now.used >= TABLE_SHARE.full * now.max;
}

export function toMemoryReading(stat: VmStat, ramBytes: number, sysctl: Sysctl = {}): MemoryReading {
  const { uncompressedShare: _, ...counts } = stat;
  const { swapUsedBytes, pressureLevel } = sysctl;
  return { ...counts, availableBytes: Math.max(0, ramBytes - stat.usedBytes), swapUsedBytes, pressureLevel };
}

/** The machine-wide counters of a Mac. Each costs a command, so a calm Mac is asked less often. */
export class DarwinPlatform implements Platform {
  readonly processes: ProcessTable;
  private readonly memoryProbe: SideProbe<MemoryReading>;
  private readonly sysctlReads = new Cadence();
  private readonly limitReads = new Cadence();
  private sysctl: Sysctl = {};
  private last?: { stat: VmStat; freeBytes: number };
  private isCalm = false;
  private sysctlEveryMs = MINUTE_MS;
  private isOutOfProcesses = false;
  private isOutOfFiles = false;

  constructor(
    private readonly mac: Mac,
    private readonly onFault: OnFault,
  ) {
    const compressorShare = (): number => (this.last?.stat.compressedBytes ?? 0) / mac.ramBytes();
    this.processes = new DarwinProcessTable(mac, onFault, compressorShare);
    this.memoryProbe = new SideProbe(
      TIMEOUT_MS,
      () => mac.now(),
      (error) => onFault('memory', error),
    );
  }

  async readVitals(effort: Effort): Promise<Vitals> {
    const { mac } = this;
    const ramBytes = mac.ramBytes();
    const hasMoved = Math.abs(mac.freeBytes() - (this.last?.freeBytes ?? 0)) > 2 * STEADY_SHARE * ramBytes;
    const mayRest = this.isCalm && !hasMoved && !effort.now && !effort.lit;
    const job = this.memoryProbe.start(mayRest ? CALM_EVERY_MS : 0, () => this.readMemory(ramBytes));
    if (job) await waitAtMost(effort.now ? TIMEOUT_MS : WAIT_MS, job);
    const { cores, busySeconds, load1 } = mac.readCpu();
    return {
      host: { os: 'darwin', cores: Math.max(1, cores), ramBytes, uid: mac.uid },
      cpu: cores > 0 ? { busySeconds, load1 } : null,
      memory: this.memoryProbe.take(),
      limits: this.limitReads.take(mac.now(), mayRest && this.processes.counted ? LIMITS_EVERY_MS : 0)
        ? this.readLimits()
        : undefined,
    };
  }

  readLimits(): Vitals['limits'] {
    const { sysctl } = this;
    const { counted } = this.processes;
    const processes = tightest([
      { used: counted?.all, max: sysctl.maxProcesses },
      { used: counted?.ofUser, max: sysctl.maxProcessesOfUser },
    ]);
    // ps cannot run to count them, but the refusal to start it is itself the reading.
    const max = processes?.max ?? sysctl.maxProcessesOfUser;
    return {
      processes: this.isOutOfProcesses && max ? { used: max, max } : processes,
      ptys: this.readPtys(),
      ...tablesOf(this.isOutOfFiles ? { ...sysctl, files: sysctl.maxFiles } : sysctl),
    };
  }

  /** A Mac has no inotify, and its limit counts processes, not threads. */
  async countTable(table: Table): Promise<Census> {
    if (table === 'ports') return countPorts(await listPortUses(this.mac), this.sysctl.portRange);
    if (table === 'processes' || table === 'watches') return { byPid: new Map() };
    return { byPid: await (table === 'ptys' ? countPtys : countOpenFiles)(this.mac) };
  }

  close(): void {}

  private readPtys(): Limit | null {
    try {
      const used = this.mac.listDevices().filter((name) => /^ttys\d{3}$/.test(name)).length;
      return tightest([{ used, max: this.sysctl.maxPtys }]);
    } catch {
      return null;
    }
  }

  private async readMemory(ramBytes: number): Promise<MemoryReading> {
    const before = this.last?.stat;
    this.isCalm = false;
    // The limits come from sysctl too, and must be known even if vm_stat never answers.
    if (!before && this.sysctlReads.isDue(this.mac.now(), MINUTE_MS)) await this.readSysctl();
    const stat = checkedVmStat(await this.runVmStat(), ramBytes);
    this.last = { stat, freeBytes: this.mac.freeBytes() };

    const isNormal = stat.uncompressedShare > SURELY_NORMAL_SHARE && (this.sysctl.pressureLevel ?? 1) === 1;
    const swapped = (counts = stat): number => (counts.swapInBytes ?? 0) + (counts.swapOutBytes ?? 0);
    const movedBytes = Math.abs(stat.usedBytes - (before ?? stat).usedBytes) + Math.abs(swapped() - swapped(before));
    const isSwappingOut = stat.swapOutBytes !== (before ?? stat).swapOutBytes;
    if (this.sysctlReads.isDue(this.mac.now(), isNormal && !isSwappingOut ? this.sysctlEveryMs : 0))
      await this.readSysctl();
    this.isCalm = isNormal && movedBytes < STEADY_SHARE * ramBytes && ramBytes - stat.usedBytes > ROOM_SHARE * ramBytes;
    return toMemoryReading(stat, ramBytes, this.sysctl);
  }

  private async runVmStat(): Promise<string> {
    this.isOutOfProcesses = false;
    this.isOutOfFiles = false;
    try {
      return await this.mac.run(VM_STAT, [], TIMEOUT_MS);
    } catch (error) {
      this.isOutOfProcesses = codeOf(error) === 'EAGAIN';
      this.isOutOfFiles = codeOf(error) === 'ENFILE';
      throw error;
    }
  }

  /** The limits do not change, so they outlast a failure. The level, the swap and the counts do not. */
  private async readSysctl(): Promise<void> {
    try {
      const fresh = parseSysctl(await this.mac.run(SYSCTL, SYSCTL_NAMES, TIMEOUT_MS));
      if (Object.values(fresh).every((value) => value === undefined))
        throw new Error(`${SYSCTL} printed nothing usable`);
      const [now, before] = [tablesOf(fresh), tablesOf(this.sysctl)];
      const isHurried = isPressing(now.files, before.files) || isPressing(now.ports, before.ports);
      this.sysctlEveryMs = isHurried ? LIMITS_EVERY_MS : MINUTE_MS;
      this.sysctl = fresh;
      this.sysctlReads.mark(this.mac.now());
    } catch (error) {
      this.sysctl = {
        ...this.sysctl,
        pressureLevel: undefined,
        swapUsedBytes: undefined,
        files: undefined,
        sockets: undefined,
      };
      this.onFault('pressure', error);
    }
  }
}
