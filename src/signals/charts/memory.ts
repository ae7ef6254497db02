import type { MemoryReading } from '../../core/snapshot.ts';
import { MiB, SECOND_MS } from '../../core/units.ts';
import { demandBytes } from '../demand.ts';
import {
  type Gauge,
  type GaugeInputs,
  type Measure,
  percent,
  rateOf,
  ratio,
  steadyGrowth,
  toPercent,
} from '../gauges.ts';
import { SPANS, type Span } from '../trend.ts';
import type { ChartEntry } from './entry.ts';

const memoryMiB =
  (bytesOf: (memory: MemoryReading, inputs: GaugeInputs) => Measure): Gauge =>
  (inputs) =>
    ratio(inputs.readings.memory && bytesOf(inputs.readings.memory, inputs), MiB);

const toMiB = (bytes: number): number => bytes / MiB;

/** What models hold, if the span is so short that they may only be loading. */
function loadingBytes(span: Span, { totals: { modelBytes }, barOf }: GaugeInputs): number {
  const { parts, partMs } = SPANS[span];
  return modelBytes > 0 && parts * partMs <= (barOf('growth.model_load') ?? 0) * SECOND_MS ? modelBytes : 0;
}

export const MEMORY_CHARTS = {
  ram: {
    family: 'memory',
    title: 'RAM in use',
    units: '% of RAM',
    dimensions: { used: ({ readings, machine }) => percent(readings.memory?.usedBytes, machine.ramBytes) },
  },
  memory: {
    family: 'memory',
    title: 'RAM: all, available, and held by local models',
    units: 'MiB',
    dimensions: {
      total: ({ machine }) => toMiB(machine.ramBytes),
      available: memoryMiB(({ availableBytes }) => availableBytes),
      // A model's footprint may count mapped weights that "used" does not.
      model: memoryMiB(({ usedBytes }, { totals }) => Math.min(totals.modelBytes, usedBytes)),
    },
  },
  memory_growth: {
    family: 'memory',
    title: 'Steady growth of memory demand',
    units: 'MiB/s',
    dimensions: steadyGrowth('memory', (memory, span, inputs) => demandBytes(memory) - loadingBytes(span, inputs)),
  },
  compressor: {
    family: 'memory',
    title: "The macOS compressor's size, and the RAM it draws on",
    units: 'MiB',
    dimensions: {
      size: memoryMiB(({ compressedBytes = 0 }) => compressedBytes),
      pageable: memoryMiB(({ wiredBytes = 0 }, { machine }) =>
        machine.os === 'darwin' ? Math.max(0, machine.ramBytes - wiredBytes) : 0,
      ),
    },
  },
  swap: {
    family: 'memory',
    title: 'Swap space',
    units: 'MiB',
    dimensions: {
      used: memoryMiB(({ swapUsedBytes }) => swapUsedBytes),
      // macOS makes swap files as it needs them.
      free: memoryMiB(({ swapFreeBytes }, { machine, readings }) =>
        machine.os === 'darwin' ? readings.disk?.freeBytes : swapFreeBytes,
      ),
    },
  },
  swap_io: {
    family: 'memory',
    title: 'Swap traffic',
    units: 'MiB/s',
    dimensions: {
      in: rateOf('memory', ({ swapInBytes }) => swapInBytes, toMiB),
      out: rateOf('memory', ({ swapOutBytes }) => swapOutBytes, toMiB),
    },
  },
  kernel_pressure: {
    family: 'memory',
    title: 'Kernel memory pressure: 1 normal, 2 warning, 4 critical',
    units: 'level',
    os: 'darwin',
    dimensions: { level: ({ readings }) => readings.memory?.pressureLevel },
  },
  stall: {
    family: 'memory',
    title: 'Time in which every task waited',
    units: '% of time',
    os: 'linux',
    dimensions: {
      memory: rateOf('memory', ({ stallSeconds }) => stallSeconds, toPercent),
      io: rateOf('memory', ({ ioStallSeconds }) => ioStallSeconds, toPercent),
    },
  },
  kernel_memory: {
    family: 'memory',
    title: 'Memory pinned by the kernel, and memory in no process',
    units: 'MiB',
    dimensions: {
      pinned: memoryMiB(({ wiredBytes }, { totals }) => wiredBytes && Math.max(0, wiredBytes - totals.modelBytes)),
      unaccounted: memoryMiB(
        (memory, { readings, totals }) => readings.processes && Math.max(0, demandBytes(memory) - totals.allBytes),
      ),
    },
  },
} satisfies Record<string, ChartEntry>;
