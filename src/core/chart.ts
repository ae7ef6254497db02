import type { Os } from './kinds.ts';

/** How the id of each of our charts begins. */
export const CHART_PREFIX = 'mac_pressure.';

export interface ChartSpec {
  /** Such as `mac_pressure.ram`: what an `alarm:` rule binds to. */
  id: string;
  /** What a `template:` rule binds to. Equal to `id`, unless several charts are of one sort. */
  context: string;
  title: string;
  units: string;
  /** The heading that a dashboard groups it under. */
  family: string;
  dimensions: readonly string[];
  /** Set when only one system has this chart. */
  os?: Os;
}

/** By dimension. `null` is "not measured". */
export type ChartValues = Record<string, number | null>;

/** Every chart's values at one moment. */
export interface Sample {
  at: number;
  /** By chart id. */
  charts: Record<string, ChartValues>;
  /** By chart id: the process or volume that a chart follows now, as safe text. */
  subjects?: Record<string, string>;
}
