// A gauge gives the value of one dimension of a chart. These are the ones that need a past: rates and growth.
import type { Sections, Snapshot } from '../core/snapshot.ts';
import { MiB, SECOND_MS } from '../core/units.ts';
import type { Observation } from './observation.ts';
import { isUnbroken } from './readings.ts';
import type { SavedSignals } from './saved-signals.ts';
import { followGrowth, SPANS, type Span } from './trend.ts';
import type { WatchedTime } from './watched-time.ts';

/** Anything but a number is "not measured". */
export type Measure = number | null | undefined;

/** Called once for each snapshot. */
export type Gauge = (inputs: GaugeInputs, chartId: string) => Measure;

export interface GaugeInputs extends Omit<Observation, 'sample'> {
  /** Only what was read just now. `readings` also has the recent past. */
  snapshot: Snapshot;
  watchedTime: WatchedTime;
  /** What `rateOf` and `steadyGrowth` remember between snapshots. */
  past: { counters: Map<Gauge, CounterRate>; rates: Map<Gauge, number | null>; growth: SavedSignals['machine'] };
}

export const ratio = (amount: Measure, unit: Measure): Measure =>
  typeof amount === 'number' && unit ? amount / unit : null;

export const percent = (amount: Measure, whole: Measure): Measure => ratio(amount, ratio(whole, 100));

export const toPercent = (share: number): Measure => percent(share, 1);

/** The rate is `null` at first, across a gap, and when the counter starts over. */
class CounterRate {
  perSecond: number | null = null;
  private last?: { at: number; count: number };

  /** `isAwake` says that the machine ran since the last reading, however long ago that was. */
  add(at: number, count: number | undefined, isAwake: boolean): void {
    const { last } = this;
    if (last?.at === at) return;
    this.last = count === undefined ? undefined : { at, count };
    const isComparable = last && count !== undefined && count >= last.count && (isAwake || isUnbroken(last.at, at));
    this.perSecond = isComparable ? ((count - last.count) * SECOND_MS) / (at - last.at) : null;
  }
}

/** How fast a counter of this section of the snapshot rises. `scale` turns its rise per second into the chart's units. */
export function rateOf<Name extends keyof Sections>(
  section: Name,
  countOf: (reading: Sections[Name]) => number | undefined,
  scale: (perSecond: number, inputs: GaugeInputs) => Measure,
): Gauge {
  const gauge: Gauge = (inputs) => {
    const { at, snapshot, readings, watchedTime, past } = inputs;
    const rate = past.counters.get(gauge) ?? new CounterRate();
    past.counters.set(gauge, rate);
    if (snapshot[section]) rate.add(at, countOf(snapshot[section] as Sections[Name]), watchedTime.wasFrozen);
    return readings[section] && rate.perSecond !== null ? scale(rate.perSecond, inputs) : null;
  };
  return gauge;
}

/** A dimension for each span, from seconds to an hour, in MiB/s. Its past is kept over a restart, under `savedAs`. */
export function steadyGrowth<Name extends keyof Sections>(
  section: Name,
  bytesOf: (reading: Sections[Name], span: Span, inputs: GaugeInputs) => number,
  savedAs: string = section,
): Record<string, Gauge> {
  const over = (span: Span): Gauge => {
    const gauge: Gauge = (inputs) => {
      const { at, snapshot, readings, past } = inputs;
      if (snapshot[section]) {
        const bytes = bytesOf(snapshot[section] as Sections[Name], span, inputs);
        past.growth[savedAs] ??= {};
        past.rates.set(gauge, followGrowth(past.growth[savedAs], span, [at, bytes], past.rates.get(gauge)));
      }
      return readings[section] && ratio(past.rates.get(gauge), MiB);
    };
    return gauge;
  };
  return Object.fromEntries((Object.keys(SPANS) as Span[]).map((span) => [span, over(span)]));
}
