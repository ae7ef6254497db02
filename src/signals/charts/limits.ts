import type { Limit } from '../../core/snapshot.ts';
import { type Measure, percent } from '../gauges.ts';
import type { ChartEntry } from './entry.ts';

const usedPercent = (limit: Limit | null | undefined): Measure => percent(limit?.used, limit?.max);

export const LIMITS_CHARTS = {
  limits: {
    family: 'limits',
    title: 'Process table and pseudo-terminals in use',
    units: '% of the limit',
    dimensions: {
      processes: ({ readings }) => usedPercent(readings.limits?.processes),
      ptys: ({ readings }) => usedPercent(readings.limits?.ptys),
    },
  },
} satisfies Record<string, ChartEntry>;
