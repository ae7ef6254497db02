import type { ChartValues } from '../core/chart.ts';
import { MINUTE_MS, MiB, SECOND_MS } from '../core/units.ts';
import { GROWTH_SPANS, type GrowthSpan } from './charts.ts';
import { type Point, Trend, type TrendShape } from './trend.ts';

export const SHAPES: Record<GrowthSpan, TrendShape> = {
  last_6s: { parts: 3, partMs: 2 * SECOND_MS, lulls: 0, stopMs: 2 * SECOND_MS },
  last_20s: { parts: 3, partMs: 6 * SECOND_MS, lulls: 0, stopMs: 6 * SECOND_MS },
  last_1m: { parts: 6, partMs: 10 * SECOND_MS, lulls: 1, stopMs: 20 * SECOND_MS },
  last_3m: { parts: 6, partMs: 30 * SECOND_MS, lulls: 1, stopMs: 45 * SECOND_MS },
  last_10m: { parts: 6, partMs: 100 * SECOND_MS, lulls: 1, stopMs: 100 * SECOND_MS },
  last_1h: { parts: 6, partMs: 10 * MINUTE_MS, lulls: 1, stopMs: 15 * MINUTE_MS },
};

const BRIEF_SPANS: ReadonlySet<GrowthSpan> = new Set(['last_6s', 'last_20s', 'last_1m']);

export type SavedGrowth = Record<string, Point[]>;

/** The steady growth of a number of bytes over every span, from seconds to an hour. */
export class Growth {
  readonly #trends: [GrowthSpan, Trend][];

  constructor(saved: SavedGrowth = {}) {
    this.#trends = GROWTH_SPANS.map((span) => [span, new Trend(SHAPES[span], saved[span])]);
  }

  /** `loadedBytes` is the part of `bytes` that is taken in one go, and so is no growth unless it goes on for minutes. */
  add(at: number, bytes: number, loadedBytes = 0): void {
    for (const [span, trend] of this.#trends) trend.add(at, BRIEF_SPANS.has(span) ? bytes - loadedBytes : bytes);
  }

  /** In MiB/s. */
  chart(isMeasured: boolean): ChartValues {
    const values: ChartValues = {};
    for (const [span, trend] of this.#trends) {
      const rate = isMeasured ? trend.steadyRate() : null;
      values[span] = rate === null ? null : rate / MiB;
    }
    return values;
  }

  save(): SavedGrowth {
    return Object.fromEntries(this.#trends.map(([span, trend]) => [span, trend.points]));
  }
}
