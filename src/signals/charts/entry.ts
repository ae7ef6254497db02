import type { ChartSpec } from '../../core/chart.ts';
import type { Gauge } from '../gauges.ts';

/** A chart, and how each of its dimensions is filled. */
export interface ChartEntry extends Pick<ChartSpec, 'family' | 'title' | 'units' | 'os'> {
  /** Makes this many charts, which each follow one subject, so that their number never depends on the machine. */
  slots?: number;
  dimensions: Record<string, Gauge>;
}
