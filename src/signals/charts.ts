import type { ChartSpec } from '../core/chart.ts';
import type { Os } from '../core/snapshot.ts';

function chart(name: string, family: string, title: string, units: string, dimensions: string[], os?: Os): ChartSpec {
  const id = `mac_pressure.${name}`;
  return { id, context: id, title, units, family, dimensions, os };
}

/** A fixed number of charts that each follow one process, so the chart count never depends on the machine. */
function slots(name: string, count: number, title: string): ChartSpec[] {
  return Array.from({ length: count }, (_, n) => ({
    ...chart(`${name}_${n + 1}`, 'core hogs', title, '% of a core', ['cpu']),
    context: `mac_pressure.${name}`,
  }));
}

export const HOG_CHARTS = slots('hog', 3, 'A busy process that is not a build, test or encoder');
export const WORK_HOG_CHARTS = slots('work_hog', 1, 'The busiest build, test or encoder process');

/** Charted by the monitor from its own verdict. No rule may read it. */
export const LIGHT_CHART = chart('light', 'light', 'The light: 0 GREEN, 1 YELLOW, 2 RED, 3 UNKNOWN', 'light', [
  'light',
]);

/** The spans over which steady growth is charted. */
export const GROWTH_SPANS = ['last_6s', 'last_20s', 'last_1m', 'last_3m', 'last_10m', 'last_1h'] as const;
export type GrowthSpan = (typeof GROWTH_SPANS)[number];

export const CHARTS: readonly ChartSpec[] = [
  LIGHT_CHART,
  chart('ram', 'memory', 'RAM in use', '% of RAM', ['used']),
  chart('memory', 'memory', 'RAM: all, available, and held by local models', 'MiB', ['total', 'available', 'model']),
  chart('memory_growth', 'memory', 'Steady growth of memory demand', 'MiB/s', [...GROWTH_SPANS]),
  chart('compressor', 'memory', "The macOS compressor's size, and the RAM it draws on", 'MiB', ['size', 'pageable']),
  chart('swap', 'memory', 'Swap space', 'MiB', ['used', 'free']),
  chart('swap_io', 'memory', 'Swap traffic', 'MiB/s', ['in', 'out']),
  chart(
    'kernel_pressure',
    'memory',
    'Kernel memory pressure: 1 normal, 2 warning, 4 critical',
    'level',
    ['level'],
    'darwin',
  ),
  chart('stall', 'memory', 'Time in which every task waited', '% of time', ['memory', 'io'], 'linux'),
  chart('kernel_memory', 'memory', 'Memory pinned by the kernel, and memory in no process', 'MiB', [
    'pinned',
    'unaccounted',
  ]),
  chart('cpu', 'cpu', 'CPU in use', '% of all cores', ['busy']),
  chart('load', 'cpu', 'Load average per core', 'load', ['per_core']),
  ...HOG_CHARTS,
  ...WORK_HOG_CHARTS,
  chart('leftovers', 'sessions', 'Held by what ended sessions left behind', '% of the machine', ['memory', 'cpu']),
  chart('limits', 'limits', 'Process table and pseudo-terminals in use', '% of the limit', ['processes', 'ptys']),
  chart('disk', 'disk', 'Space on the home volume', 'GiB', ['free', 'total']),
  chart('disk_growth', 'disk', 'Steady rate at which the disk fills', 'MiB/s', [...GROWTH_SPANS]),
  chart('docker_memory', 'docker', "Containers' share of the Docker VM's memory", '% of the VM', ['used']),
  chart('docker_restarts', 'docker', 'Time since a container last restarted, up to an hour', 'seconds', ['quiet']),
  chart('monitor', 'monitor', 'Time measured without a gap', 'seconds', ['watched']),
];

export function chartsFor(os: Os): ChartSpec[] {
  return CHARTS.filter((spec) => (spec.os ?? os) === os);
}
