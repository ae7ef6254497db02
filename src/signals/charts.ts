// Every chart that a rule in health.d can read. A new signal is one more entry in a file of charts/.
import type { Alert } from '../core/alert.ts';
import { CHART_PREFIX, type ChartSpec, type ChartValues, type Sample } from '../core/chart.ts';
import type { Os } from '../core/kinds.ts';
import { CPU_CHARTS } from './charts/cpu.ts';
import { DISK_CHARTS } from './charts/disk.ts';
import { DOCKER_CHARTS } from './charts/docker.ts';
import type { ChartEntry } from './charts/entry.ts';
import { LIMITS_CHARTS } from './charts/limits.ts';
import { MEMORY_CHARTS } from './charts/memory.ts';
import type { Gauge, GaugeInputs } from './gauges.ts';
import type { SectionName } from './readings.ts';

/** By name, without the `mac_pressure.` prefix, in the order of the dashboard. */
const ENTRIES = {
  ...MEMORY_CHARTS,
  ...CPU_CHARTS,
  ...LIMITS_CHARTS,
  ...DISK_CHARTS,
  ...DOCKER_CHARTS,
  monitor: {
    family: 'monitor',
    title: 'Time measured without a gap',
    units: 'seconds',
    dimensions: { watched: ({ watchedTime }) => watchedTime.seconds },
  },
} satisfies Record<string, ChartEntry>;

export type ChartName = keyof typeof ENTRIES;

interface Chart extends ChartSpec, Pick<ChartEntry, 'onlyFrom' | 'onlyWhile'> {
  unmeasured: ChartValues;
  gauges: { name: string; gauge: Gauge }[];
}

/** Also the id of a chart without slots. */
export const contextOf = (name: ChartName | 'light'): string => CHART_PREFIX + name;

function chartsOf(name: string, { slots, dimensions, ...description }: ChartEntry): Chart[] {
  const context = CHART_PREFIX + name;
  const ids = slots ? Array.from({ length: slots }, (_, n) => `${context}_${n + 1}`) : [context];
  const gauges = Object.entries(dimensions).map(([name, gauge]) => ({ name, gauge }));
  const unmeasured = Object.fromEntries(gauges.map(({ name }) => [name, null]));
  return ids.map((id) => ({ id, context, ...description, dimensions: Object.keys(dimensions), gauges, unmeasured }));
}

/** All that a rule may read. */
export const MEASURED_CHARTS = Object.entries(ENTRIES).flatMap(([name, entry]) => chartsOf(name, entry));

/** The monitor charts its own verdict here. The light comes from the rules, so a rule that read it would latch. */
export const LIGHT_CHART: ChartSpec = {
  id: contextOf('light'),
  context: contextOf('light'),
  family: 'light',
  title: 'The light: 0 GREEN, 1 YELLOW, 2 RED, 3 UNKNOWN',
  units: 'light',
  dimensions: ['light'],
};

export const CHARTS: readonly ChartSpec[] = [LIGHT_CHART, ...MEASURED_CHARTS];

/** A chart or rule that names no system exists on both. */
export const existsOn = (subject: { os?: Os }, os: Os): boolean => (subject.os ?? os) === os;

export const chartsFor = (os: Os): ChartSpec[] => CHARTS.filter((chart) => existsOn(chart, os));

const IDS = new Map(Object.entries(ENTRIES).map(([name, entry]) => [name, chartsOf(name, entry).map(({ id }) => id)]));

/** One id, or one for each slot. */
export const chartIdsOf = (name: ChartName): string[] => IDS.get(name) ?? [];

export const isOnChart = ({ chart }: Alert, name: ChartName): boolean => chartIdsOf(name).includes(chart);

export const valuesOn = ({ charts }: Sample, name: ChartName): ChartValues => charts[contextOf(name)] ?? {};

const measuredOn = (os: Os): Chart[] => MEASURED_CHARTS.filter((chart) => existsOn(chart, os));
const MEASURED_ON: Record<Os, Chart[]> = { darwin: measuredOn('darwin'), linux: measuredOn('linux') };

/** A chart whose sections are not among the `changed` keeps its object from `before`. */
export function fillCharts(inputs: GaugeInputs, changed: SectionName[], before: Sample['charts']): Sample['charts'] {
  const hasChanged = (section: SectionName): boolean => changed.includes(section);
  const fill = ({ id, gauges, onlyWhile, unmeasured }: Chart): ChartValues => {
    if (onlyWhile && !onlyWhile(inputs)) return unmeasured;
    const values: ChartValues = {};
    gauges.forEach(({ name, gauge }) => {
      values[name] = gauge(inputs, id) ?? null;
    });
    return values;
  };
  return Object.fromEntries(
    MEASURED_ON[inputs.machine.os].map((chart) => {
      const isSame = chart.onlyFrom && !chart.onlyFrom.some(hasChanged);
      return [chart.id, (isSame && before[chart.id]) || fill(chart)];
    }),
  );
}
