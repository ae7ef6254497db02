import type { ChartValues } from '../core/chart.ts';
import type { Limit, Machine, MemoryReading, Snapshot } from '../core/snapshot.ts';
import { GiB, MiB } from '../core/units.ts';
import { CounterRate } from './counter-rate.ts';
import { Growth, type SavedGrowth } from './growth.ts';
import type { Readings } from './readings.ts';

type Measure = number | null | undefined;

/** `null` when either side is not measured. */
export const ratio = (amount: Measure, unit: Measure): number | null =>
  typeof amount === 'number' && unit ? amount / unit : null;

export const percent = (amount: Measure, whole: Measure): number | null => ratio(amount, ratio(whole, 100));

const usedPercent = (limit: Limit | null | undefined): number | null => percent(limit?.used, limit?.max);

/** Keeps rising when "used" saturates, since what no longer fits goes to the compressor and then to swap. */
export const demandBytes = (memory: MemoryReading): number =>
  memory.usedBytes + (memory.compressedBytes ?? 0) + (memory.swapUsedBytes ?? 0);

/** What the process table says about memory. */
export interface ProcessTotals {
  allBytes: number;
  modelBytes: number;
}

export interface SavedMachine {
  memory?: SavedGrowth;
  disk?: SavedGrowth;
}

/** The charts that come from machine-wide counters, by their names without the `mac_pressure.` prefix. */
export class MachineCharts {
  readonly #busy = new CounterRate();
  readonly #swapIn = new CounterRate();
  readonly #swapOut = new CounterRate();
  readonly #memoryStall = new CounterRate();
  readonly #ioStall = new CounterRate();
  readonly #memoryGrowth: Growth;
  readonly #diskGrowth: Growth;

  constructor(saved: SavedMachine = {}) {
    this.#memoryGrowth = new Growth(saved.memory);
    this.#diskGrowth = new Growth(saved.disk);
  }

  add({ at, cpu, memory, disk }: Snapshot, totals: ProcessTotals, wasFrozen: boolean): void {
    if (cpu) this.#busy.add(at, cpu.busySeconds, wasFrozen);
    if (disk) this.#diskGrowth.add(at, -disk.freeBytes);
    if (!memory) return;
    this.#swapIn.add(at, memory.swapInBytes, wasFrozen);
    this.#swapOut.add(at, memory.swapOutBytes, wasFrozen);
    this.#memoryStall.add(at, memory.stallSeconds, wasFrozen);
    this.#ioStall.add(at, memory.ioStallSeconds, wasFrozen);
    this.#memoryGrowth.add(at, demandBytes(memory), totals.modelBytes);
  }

  charts(host: Machine, readings: Readings, totals: ProcessTotals): Record<string, ChartValues> {
    const { cpu, memory, disk, limits } = readings;
    const busy = percent(cpu && this.#busy.perSecond, host.cores);
    const rate = (counter: CounterRate): Measure => memory && counter.perSecond;
    return Object.assign(memoryCharts(host, readings, totals), {
      memory_growth: this.#memoryGrowth.chart(!!memory),
      swap_io: { in: ratio(rate(this.#swapIn), MiB), out: ratio(rate(this.#swapOut), MiB) },
      ...(host.os === 'darwin'
        ? { kernel_pressure: { level: memory?.pressureLevel ?? null } }
        : { stall: { memory: percent(rate(this.#memoryStall), 1), io: percent(rate(this.#ioStall), 1) } }),
      cpu: { busy: busy && Math.min(100, busy) },
      load: { per_core: ratio(cpu?.load1, host.cores) },
      limits: { processes: usedPercent(limits?.processes), ptys: usedPercent(limits?.ptys) },
      disk: { free: ratio(disk?.freeBytes, GiB), total: ratio(disk?.totalBytes, GiB) },
      disk_growth: this.#diskGrowth.chart(!!disk),
    });
  }

  save(): SavedMachine {
    return { memory: this.#memoryGrowth.save(), disk: this.#diskGrowth.save() };
  }
}

function memoryCharts(host: Machine, readings: Readings, totals: ProcessTotals): Record<string, ChartValues> {
  const { memory, disk, processes } = readings;
  const isMac = host.os === 'darwin';
  const inMiB = (bytesOf: (reading: MemoryReading) => Measure): number | null => ratio(memory && bytesOf(memory), MiB);
  return {
    ram: { used: percent(memory?.usedBytes, host.ramBytes) },
    memory: {
      total: host.ramBytes / MiB,
      available: inMiB((m) => m.availableBytes),
      // A model's footprint may count mapped weights that "used" does not.
      model: inMiB((m) => Math.min(totals.modelBytes, m.usedBytes)),
    },
    compressor: {
      size: inMiB((m) => m.compressedBytes ?? 0),
      pageable: inMiB((m) => (isMac ? Math.max(0, host.ramBytes - (m.wiredBytes ?? 0)) : 0)),
    },
    swap: {
      used: inMiB((m) => m.swapUsedBytes),
      // macOS makes swap files as it needs them.
      free: inMiB((m) => (isMac ? disk?.freeBytes : m.swapFreeBytes)),
    },
    kernel_memory: {
      pinned: inMiB((m) => m.wiredBytes && Math.max(0, m.wiredBytes - totals.modelBytes)),
      unaccounted: inMiB((m) => processes && Math.max(0, demandBytes(m) - totals.allBytes)),
    },
  };
}
