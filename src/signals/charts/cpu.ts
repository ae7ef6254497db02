import { KiB } from '../../core/units.ts';
import { type Gauge, percent, rateOf, ratio, toPercent } from '../gauges.ts';
import type { ChartEntry } from './entry.ts';

const hogCpu: Gauge = ({ readings, hogs }, id) => readings.processes && toPercent(hogs.get(id)?.cores ?? 0);

const hogData: Gauge = ({ readings, hogs }, id) =>
  readings.processes && (hogs.has(id) ? ratio(hogs.get(id)?.dataPerSecond, KiB) : 0);

export const CPU_CHARTS = {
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
    units: '% of a core, KiB/s',
    slots: 3,
    onlyFrom: ['processes'],
    dimensions: { cpu: hogCpu, data: hogData },
  },
  work_hog: {
    family: 'core hogs',
    title: 'The busiest build, test, encoder, browser or job that moves data',
    units: '% of a core',
    slots: 1,
    onlyFrom: ['processes'],
    dimensions: { cpu: hogCpu },
  },
  unused: {
    family: 'sessions',
    title: 'CPU burnt by what nobody is using',
    units: '% of a core',
    onlyFrom: ['processes'],
    dimensions: { cpu: ({ readings, totals }) => readings.processes && toPercent(totals.unusedCores) },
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
} satisfies Record<string, ChartEntry>;
