import type { ChartSpec } from './chart.ts';
import type { Os } from './snapshot.ts';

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

export const CHARTS: readonly ChartSpec[] = [
  LIGHT_CHART,
  chart('ram', 'memory', 'RAM in use', '% of RAM', ['used']),
  chart('memory', 'memory', 'Where memory is', 'MiB', ['total', 'available', 'model', 'swap_used']),
  chart('compressor', 'memory', 'The compressor, and the RAM that is not wired', 'MiB', ['used', 'pageable'], 'darwin'),
  chart('memory_growth', 'memory', 'Growth of memory demand, swap and compressor included', 'MiB/min', [
    'seconds',
    'minutes',
    'hour',
  ]),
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
  chart('kernel_memory', 'memory', 'Kernel memory that no process explains', '% of RAM', ['unexplained']),
  chart('cpu', 'cpu', 'CPU in use', '% of all cores', ['busy']),
  chart('load', 'cpu', 'Load average per core', 'load', ['per_core']),
  ...HOG_CHARTS,
  ...WORK_HOG_CHARTS,
  chart('leftovers', 'sessions', 'Held by what ended sessions left behind', '% of the machine', ['memory', 'cpu']),
  chart('limits', 'limits', 'Process table and pseudo-terminals in use', '% of the limit', ['processes', 'ptys']),
  chart('disk', 'disk', 'Space on the home volume', 'GiB', ['free', 'total']),
  chart('disk_growth', 'disk', 'Rate at which the disk fills', 'MiB/s', ['seconds', 'hour']),
  chart('docker_memory', 'docker', "Containers' share of the Docker VM's memory", '% of the VM', ['used']),
  chart('docker_restarts', 'docker', 'Container restarts seen', 'restarts', ['new']),
  chart('monitor', 'monitor', 'Time measured without a gap', 'seconds', ['watched']),
];

export function chartsFor(os: Os): ChartSpec[] {
  return CHARTS.filter((spec) => (spec.os ?? os) === os);
}
