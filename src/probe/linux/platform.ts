import { join } from 'node:path';
import { Cadence } from '../../core/cadence.ts';
import { sumOf } from '../../core/lists.ts';
import type { CpuReading, Limits, MemoryReading, ProcessReading } from '../../core/snapshot.ts';
import { MINUTE_MS } from '../../core/units.ts';
import type { Table } from '../../core/verdict.ts';
import { ownUid } from '../../process/facts.ts';
import { field, KeptFiles, NUMBER_BYTES, wholeNumber } from '../../process/linux/kernel-files.ts';
import { countOpenFiles, countPtys, listPortUses } from '../../process/linux/open-files.ts';
import { TICKS_PER_SECOND } from '../../process/linux/stat.ts';
import { LinuxProcessTable } from '../../process/linux/table.ts';
import type { Effort, OnFault } from '../../process/types.ts';
import { type Census, type Platform, tightest, type Vitals } from '../platform.ts';
import { countPorts, sizeOf } from '../ports.ts';
import { SCAN_EVERY_MS } from '../scan-pace.ts';
import { type Capacity, readCapacity } from './capacity.ts';
import { type Group, OwnGroups } from './cgroup.ts';
import { limitMemory, readMachineMemory } from './memory.ts';
import { WatchCounter } from './watches.ts';

/** From the first line of `/proc/stat`. Waiting for I/O and time stolen by a hypervisor are not work. */
function parseBusySeconds(text: string | undefined): number | undefined {
  const ticks = /^cpu +(\d{1,20}) (\d{1,20}) (\d{1,20}) \d+ \d+ (\d{1,20}) (\d{1,20})/.exec(text ?? '');
  return ticks ? sumOf(ticks.slice(1), (count) => Number(count)) / TICKS_PER_SECOND : undefined;
}

export interface LinuxMachine {
  /** Where `proc` and `sys` are found. */
  root: string;
  uid: number;
  now: () => number;
  onFault: OnFault;
}

export const realLinux = (): LinuxMachine => ({
  root: '/',
  uid: ownUid(),
  now: Date.now,
  onFault: () => {},
});

/** The machine-wide counters, within the limits of our cgroup. It starts no command. */
export class LinuxPlatform implements Platform {
  readonly processes: LinuxProcessTable;
  private readonly watches: WatchCounter;
  private readonly tableReads = new Cadence();
  private readonly files = new KeptFiles();
  private readonly capacityReads = new Cadence();
  private readonly proc: string;
  private readonly groups: OwnGroups;
  private capacity?: Capacity;
  private threads?: number;
  private tables?: Pick<Limits, 'files' | 'ports'>;

  constructor(private readonly machine: LinuxMachine) {
    this.proc = join(machine.root, 'proc');
    this.processes = new LinuxProcessTable(this.proc, machine.uid);
    this.groups = new OwnGroups(machine.root);
    this.watches = new WatchCounter(this.proc);
  }

  async readVitals(): Promise<Vitals> {
    return this.read();
  }

  read(): Vitals {
    const { host, memory, load1 } = this.readRoom();
    return { host, cpu: this.readCpu(this.currentCapacity().cgroup.cpu, load1), memory, limits: this.readLimits() };
  }

  /** The part of `read` that says whether there is room for more work. */
  readRoom(): Pick<Vitals, 'host' | 'memory'> & { load1?: number } {
    const capacity = this.currentCapacity();
    const { cgroup } = capacity;
    const loadavg = this.files.read(`${this.proc}/loadavg`) ?? '';
    const [, load1, threads] = /^(\d{1,9}\.\d+) \S+ \S+ \d+\/(\d{1,9}) /.exec(loadavg) ?? [];
    const cores = cgroup.cpu?.limit ?? capacity.cores;
    this.threads = threads ? Number(threads) : undefined;
    return {
      host: { os: 'linux', cores, ramBytes: cgroup.memory[0]?.limit ?? capacity.ramBytes, uid: this.machine.uid },
      memory: this.readMemory(capacity),
      // The load is the whole machine's. Scaled, its ratio to our cores stays true.
      load1: load1 ? (Number(load1) * cores) / capacity.cores : undefined,
    };
  }

  /** The system's own count of threads is that of the last `read`. */
  readLimits(): Vitals['limits'] {
    const { files } = this;
    const { cgroup, maxThreads, maxThreadsOfUser, maxPtys, maxWatches } = this.currentCapacity();
    if (this.tableReads.take(this.machine.now(), SCAN_EVERY_MS)) this.tables = this.readTables();
    return {
      processes: tightest([
        { used: this.threads, max: maxThreads },
        { used: this.machine.uid === 0 ? undefined : this.processes.counted?.ofUser, max: maxThreadsOfUser },
        ...cgroup.pids.map(({ folder, limit }) => ({ used: files.number(`${folder}/pids.current`), max: limit })),
      ]),
      ptys: tightest([{ used: files.number(`${this.proc}/sys/kernel/pty/nr`), max: maxPtys }]),
      watches: tightest([{ used: this.watches.used, max: maxWatches }]),
      ...this.tables,
    };
  }

  async countTable(table: Table, processes: ProcessReading[], { lit }: Effort): Promise<Census> {
    const { proc, machine } = this;
    if (table === 'processes') return { byPid: this.processes.listThreads() };
    const { maxWatches, portRange } = this.currentCapacity();
    if (table === 'watches') {
      const own = maxWatches ? processes.filter(({ uid }) => uid === machine.uid) : [];
      return { byPid: await this.watches.count(own, maxWatches ?? 0, machine.now(), lit) };
    }
    const pids = processes.map(({ pid }) => pid);
    if (table === 'ports') return countPorts(await listPortUses(proc, pids), portRange);
    return { byPid: await (table === 'ptys' ? countPtys : countOpenFiles)(proc, pids) };
  }

  close(): void {
    this.files.close();
    this.processes.close();
  }

  private currentCapacity(): Capacity {
    try {
      if (this.capacityReads.take(this.machine.now(), MINUTE_MS) || !this.capacity) {
        this.capacity = readCapacity(this.proc, this.groups, this.capacity);
      }
    } catch (error) {
      if (!this.capacity) throw error;
    }
    return this.capacity;
  }

  private readTables(): Pick<Limits, 'files' | 'ports'> {
    const { files, proc } = this;
    const [open, , max] = files.read(`${proc}/sys/fs/file-nr`, NUMBER_BYTES)?.split('\t').map(wholeNumber) ?? [];
    const tcp = /^TCP: inuse (\d{1,9}) orphan \d+ tw (\d{1,9})/m.exec(files.read(`${proc}/net/sockstat`) ?? '');
    const tcp6 = field(files.read(`${proc}/net/sockstat6`), 'TCP6: inuse') ?? 0;
    const sockets = tcp ? Number(tcp[1]) + Number(tcp[2]) + tcp6 : undefined;
    return {
      // Many systems set the largest number that there is, which is no limit.
      files: tightest([{ used: open, max: max && Math.min(max, Number.MAX_SAFE_INTEGER) }]),
      ports: tightest([{ used: sockets, max: sizeOf(this.currentCapacity().portRange) }]),
    };
  }

  private readCpu(group: Group | undefined, load1: number | undefined): CpuReading | null {
    const busySeconds = group
      ? this.readGroupSeconds(group)
      : parseBusySeconds(this.files.read(`${this.proc}/stat`, 256));
    if (busySeconds !== undefined) return { busySeconds, load1 };
    this.machine.onFault('cpu', new Error(`no CPU time in ${group?.folder ?? `${this.proc}/stat`}`));
    return null;
  }

  private readGroupSeconds({ folder, version }: Group): number | undefined {
    const count =
      version === 2
        ? field(this.files.read(`${folder}/cpu.stat`), 'usage_usec ')
        : this.files.number(`${folder}/cpuacct.usage`);
    return count === undefined ? undefined : count / (version === 2 ? 1e6 : 1e9);
  }

  private readMemory(capacity: Capacity): MemoryReading | null {
    const { cgroup, pageBytes } = capacity;
    try {
      return limitMemory(this.files, readMachineMemory(this.files, this.proc, capacity), cgroup.memory, pageBytes);
    } catch (error) {
      this.machine.onFault('memory', error);
      return null;
    }
  }
}
