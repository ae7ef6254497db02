import { HOUR_MS, MiB, SECOND_MS } from '../../core/units.ts';
import { TABLE_NOUNS, TABLES, type Table } from '../../core/verdict.ts';
import { type Gauge, percent, steadyGrowth } from '../gauges.ts';
import type { Readings } from '../readings.ts';
import type { ChartEntry } from './entry.ts';

/** Most machines never use this much of a table, and so pay for no trend. */
const TREND_FROM_PERCENT = 5;
/** `steadyGrowth` gives MiB a second. */
const TO_PERCENT_AN_HOUR = (MiB * HOUR_MS) / SECOND_MS;

const usedPercent = (limits: Readings['limits'], table: Table): number | undefined =>
  percent(limits?.[table]?.used, limits?.[table]?.max) ?? undefined;

function growthChart(table: Table): ChartEntry {
  const gauges = steadyGrowth('limits', (limits) => (usedPercent(limits, table) ?? 0) * TO_PERCENT_AN_HOUR, table);
  const over = (span: string): [string, Gauge] => [span, gauges[span] as Gauge];
  return {
    family: 'limits',
    title: `Steady rate at which ${TABLE_NOUNS[table][1]} are taken`,
    units: '% of the limit an hour',
    onlyWhile: ({ readings }) => (usedPercent(readings.limits, table) ?? 0) >= TREND_FROM_PERCENT,
    dimensions: Object.fromEntries(['last_1m', 'last_3m', 'last_10m', 'last_1h'].map(over)),
  };
}

export const LIMITS_CHARTS = {
  limits: {
    family: 'limits',
    title: 'Processes, pseudo-terminals, open files, inotify watches and ephemeral ports in use',
    units: '% of the limit',
    dimensions: Object.fromEntries(
      TABLES.map((table): [string, Gauge] => [table, ({ readings }) => usedPercent(readings.limits, table)]),
    ),
  },
  files_growth: growthChart('files'),
  watches_growth: { ...growthChart('watches'), os: 'linux' },
  ports_growth: growthChart('ports'),
} satisfies Record<string, ChartEntry>;
