import { GiB, MiB } from '../../core/units.ts';
import { type Gauge, type Measure, ratio, steadyGrowth } from '../gauges.ts';
import type { Stock, Supply } from '../observation.ts';
import { SPANS, type Span } from '../trend.ts';
import type { ChartEntry } from './entry.ts';

/** Amounts and rates share a chart, since a template's rule can read only its own chart of a slot. */
function stockGauges(supply: Supply, unit: number): Record<string, Gauge> {
  const gauge =
    (read: (stock: Stock) => Measure): Gauge =>
    ({ volumeSlots }, id) => {
      const stock = volumeSlots.get(id)?.stocks[supply];
      return stock && ratio(read(stock), unit);
    };
  const spans = (Object.keys(SPANS) as Span[]).map((span) => [span, gauge(({ rates }) => rates[span])]);
  return { free: gauge(({ free }) => free), total: gauge(({ total }) => total), ...Object.fromEntries(spans) };
}

export const DISK_CHARTS = {
  disk: {
    family: 'disk',
    title: 'Space on the home volume',
    units: 'GiB',
    onlyFrom: ['disk'],
    dimensions: {
      free: ({ readings }) => ratio(readings.disk?.freeBytes, GiB),
      total: ({ readings }) => ratio(readings.disk?.totalBytes, GiB),
    },
  },
  disk_growth: {
    family: 'disk',
    title: 'Steady rate at which the disk fills',
    units: 'MiB/s',
    onlyFrom: ['disk'],
    dimensions: steadyGrowth('disk', ({ freeBytes }) => -freeBytes),
  },
  volume: {
    family: 'disk',
    title: 'Space on another volume, and the steady rate at which it goes',
    units: 'MiB, MiB/s',
    slots: 3,
    onlyFrom: ['disk', 'volumes'],
    dimensions: stockGauges('bytes', MiB),
  },
  inodes: {
    family: 'disk',
    title: 'Inodes of a volume, and the steady rate at which they go',
    units: 'inodes, inodes/s',
    slots: 2,
    onlyFrom: ['disk', 'volumes'],
    dimensions: stockGauges('inodes', 1),
  },
} satisfies Record<string, ChartEntry>;
