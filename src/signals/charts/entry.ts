import type { ChartSpec } from '../../core/chart.ts';
import type { Gauge, GaugeInputs } from '../gauges.ts';
import type { SectionName } from '../readings.ts';

/** A chart, and how each of its dimensions is filled. */
export interface ChartEntry extends Pick<ChartSpec, 'family' | 'title' | 'units' | 'os'> {
  /** Makes this many charts, which each follow one subject, so that their number never depends on the machine. */
  slots?: number;
  /** Its values depend on these sections of a snapshot alone, so it is filled again only when one of them changes. */
  onlyFrom?: SectionName[];
  /** While this is false, no dimension is measured. */
  onlyWhile?(inputs: GaugeInputs): boolean;
  dimensions: Record<string, Gauge>;
}
