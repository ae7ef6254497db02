// Every chart that a rule in health.d can read, and how it is filled. A new signal is one more entry of `ENTRIES`.
import type { Alert } from '../core/alert.ts';
import type { ChartSpec, ChartValues, Sample } from '../core/chart.ts';
import { sumOf } from '../core/lists.ts';
import type { Limit, MemoryReading, Os } from '../core/snapshot.ts';
import { GiB, HOUR_MS, MiB, SECOND_MS } from '../core/units.ts';
import { type Gauge, type GaugeInputs, type Measure, percent, rateOf, ratio, steadyGrowth } from './gauges.ts';

interface Entry extends Pick<ChartSpec, 'family' | 'title' | 'units' | 'os'> {
  /** Makes this many charts, which each follow one process, so that their number never depends on the machine. */
  slots?: number;
  dimensions: Record<string, Gauge>;
}

/** Keeps rising when "used" saturates, since what no longer fits goes to the compressor and then to swap. */
export const demandBytes = (memory: MemoryReading): number =>
  memory.usedBytes + (memory.compressedBytes ?? 0) + (memory.swapUsedBytes ?? 0);

const memoryMiB =
  (bytesOf: (memory: MemoryReading, inputs: GaugeInputs) => Measure): Gauge =>
  (inputs) =>
    ratio(inputs.readings.memory && bytesOf(inputs.readings.memory, inputs), MiB);

const toMiB = (bytes: number): number => bytes / MiB;
const toPercent = (share: number): Measure => percent(share, 1);
const usedPercent = (limit: Limit | null | undefined): Measure => percent(limit?.used, limit?.max);
const hogCpu: Gauge = ({ readings, hogs }, id) => readings.processes && toPercent(hogs.get(id)?.cores ?? 0);

/** A model is loaded in one go, so over these spans what it takes is not growth. */
const BRIEF_SPANS = ['last_6s', 'last_20s', 'last_1m'];

/** By name, without the `mac_pressure.` prefix, in the order of the dashboard. */
const ENTRIES = {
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
    dimensions: steadyGrowth(
      'memory',
      (memory, span, { totals }) => demandBytes(memory) - (BRIEF_SPANS.includes(span) ? totals.modelBytes : 0),
    ),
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
  cpu: {
    family: 'cpu',
    title: 'CPU in use',
    units: '% of all cores',
    dimensions: {
      busy: rateOf(
        'cpu',
        ({ busySeconds }) => busySeconds,
        (cores, { machine }) => Math.min(100, percent(cores, machine.cores) ?? 0),
      ),
    },
  },
  load: {
    family: 'cpu',
    title: 'Load average per core',
    units: 'load',
    dimensions: { per_core: ({ readings, machine }) => ratio(readings.cpu?.load1, machine.cores) },
  },
  hog: {
    family: 'core hogs',
    title: 'A busy process that is not a build, test or encoder',
    units: '% of a core',
    slots: 3,
    dimensions: { cpu: hogCpu },
  },
  work_hog: {
    family: 'core hogs',
    title: 'The busiest build, test or encoder process',
    units: '% of a core',
    slots: 1,
    dimensions: { cpu: hogCpu },
  },
  leftovers: {
    family: 'sessions',
    title: 'Held by what ended sessions left behind',
    units: '% of the machine',
    dimensions: {
      memory: ({ readings, totals, machine }) =>
        readings.processes && percent(totals.leftovers.bytes, machine.ramBytes),
      cpu: ({ readings, totals, machine }) => readings.processes && percent(totals.leftovers.cores, machine.cores),
    },
  },
  limits: {
    family: 'limits',
    title: 'Process table and pseudo-terminals in use',
    units: '% of the limit',
    dimensions: {
      processes: ({ readings }) => usedPercent(readings.limits?.processes),
      ptys: ({ readings }) => usedPercent(readings.limits?.ptys),
    },
  },
  disk: {
    family: 'disk',
    title: 'Space on the home volume',
    units: 'GiB',
    dimensions: {
      free: ({ readings }) => ratio(readings.disk?.freeBytes, GiB),
      total: ({ readings }) => ratio(readings.disk?.totalBytes, GiB),
    },
  },
  disk_growth: {
    family: 'disk',
    title: 'Steady rate at which the disk fills',
    units: 'MiB/s',
    dimensions: steadyGrowth('disk', ({ freeBytes }) => -freeBytes),
  },
  docker_memory: {
    family: 'docker',
    title: "Containers' share of the Docker VM's memory",
    units: '% of the VM',
    dimensions: {
      used: ({ readings: { docker }, containers }) => {
        const usedBytes = sumOf(containers, ({ bytes }) => bytes);
        return docker && (containers.length === 0 ? 0 : percent(usedBytes, docker.vmBytes));
      },
    },
  },
  docker_restarts: {
    family: 'docker',
    title: 'Time since a container last restarted, up to an hour',
    units: 'seconds',
    dimensions: {
      quiet: ({ at, readings, containers }) => {
        const lastAt = Math.max(at - HOUR_MS, ...containers.flatMap(({ restartedAt }) => restartedAt.slice(-1)));
        return readings.docker && (at - lastAt) / SECOND_MS;
      },
    },
  },
  monitor: {
    family: 'monitor',
    title: 'Time measured without a gap',
    units: 'seconds',
    dimensions: { watched: ({ watchedTime }) => watchedTime.seconds },
  },
} satisfies Record<string, Entry>;

type ChartName = keyof typeof ENTRIES;

interface Chart extends ChartSpec {
  gauges: { name: string; gauge: Gauge }[];
}

const contextOf = (name: string): string => `mac_pressure.${name}`;

function chartsOf(name: string, { slots, dimensions, ...description }: Entry): Chart[] {
  const context = contextOf(name);
  const ids = slots ? Array.from({ length: slots }, (_, n) => `${context}_${n + 1}`) : [context];
  const gauges = Object.entries(dimensions).map(([name, gauge]) => ({ name, gauge }));
  return ids.map((id) => ({ id, context, ...description, dimensions: Object.keys(dimensions), gauges }));
}

/** All that a rule may read. */
export const MEASURED_CHARTS = Object.entries(ENTRIES).flatMap(([name, entry]) => chartsOf(name, entry));

/** The monitor charts its own verdict here. The light comes from the rules, so a rule that read it would latch. */
export const LIGHT_CHART: ChartSpec = {
  id: 'mac_pressure.light',
  context: 'mac_pressure.light',
  family: 'light',
  title: 'The light: 0 GREEN, 1 YELLOW, 2 RED, 3 UNKNOWN',
  units: 'light',
  dimensions: ['light'],
};

export const CHARTS: readonly ChartSpec[] = [LIGHT_CHART, ...MEASURED_CHARTS];

/** A chart or rule that names no system exists on both. */
export const existsOn = (subject: { os?: Os }, os: Os): boolean => (subject.os ?? os) === os;

export const chartsFor = (os: Os): ChartSpec[] => CHARTS.filter((chart) => existsOn(chart, os));

/** One id, or one for each slot. */
export const chartIdsOf = (name: ChartName): string[] => chartsOf(name, ENTRIES[name]).map(({ id }) => id);

export const isOnChart = ({ chart }: Alert, name: ChartName): boolean => chartIdsOf(name).includes(chart);

export const valuesOn = ({ charts }: Sample, name: ChartName): ChartValues => charts[contextOf(name)] ?? {};

export function fillCharts(inputs: GaugeInputs): Sample['charts'] {
  const charts: Sample['charts'] = {};
  for (const { id, gauges } of MEASURED_CHARTS.filter((chart) => existsOn(chart, inputs.machine.os))) {
    const values: ChartValues = {};
    for (const { name, gauge } of gauges) values[name] = gauge(inputs, id) ?? null;
    charts[id] = values;
  }
  return charts;
}
