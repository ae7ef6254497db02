import { GiB } from '../../core/units.ts';
import { ratio, steadyGrowth } from '../gauges.ts';
import type { ChartEntry } from './entry.ts';

export const DISK_CHARTS = {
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
} satisfies Record<string, ChartEntry>;
