import { READING_LIFE_MS } from '../core/cadence.ts';
import { MINUTE_MS, SECOND_MS } from '../core/units.ts';

type Point = [at: number, value: number];

interface TrendShape {
  parts: number;
  partMs: number;
  /** How many parts may show no growth without ending the trend. */
  lulls: number;
  /** Growth has stopped when it has all but ceased for this long. */
  stopMs: number;
}

/** The spans over which growth is charted, by the name of their dimension. */
export const SPANS = {
  last_6s: { parts: 3, partMs: 2 * SECOND_MS, lulls: 0, stopMs: 2 * SECOND_MS },
  last_20s: { parts: 3, partMs: 6 * SECOND_MS, lulls: 0, stopMs: 6 * SECOND_MS },
  last_1m: { parts: 6, partMs: 10 * SECOND_MS, lulls: 1, stopMs: 20 * SECOND_MS },
  last_3m: { parts: 6, partMs: 30 * SECOND_MS, lulls: 1, stopMs: 45 * SECOND_MS },
  last_10m: { parts: 6, partMs: 100 * SECOND_MS, lulls: 1, stopMs: 100 * SECOND_MS },
  last_1h: { parts: 6, partMs: 10 * MINUTE_MS, lulls: 1, stopMs: 15 * MINUTE_MS },
} satisfies Record<string, TrendShape>;

export type Span = keyof typeof SPANS;

const BUCKETS_PER_PART = 4;
/** Growth below this share of its recent peak is only noise on a plateau. */
const CEASED_SHARE = 0.15;

/** Per second. */
const slope = (from: Point, to: Point): number => ((to[1] - from[1]) * SECOND_MS) / (to[0] - from[0]);

/**
 * How fast a value grows steadily. The span is cut into parts, and the rate is that of the slowest, so a step or a
 * burst counts for nothing. It keeps only the lowest point of each short bucket: a leak raises the floor.
 */
export class Trend {
  constructor(
    private readonly shape: TrendShape,
    public points: Point[] = [],
  ) {}

  /** Returns whether the points have changed. */
  add(at: number, value: number): boolean {
    const { parts, partMs } = this.shape;
    const bucketOf = (time: number): number => Math.floor((time * BUCKETS_PER_PART) / partMs);
    const last = this.points.at(-1);
    // A part that was mostly not watched says nothing about steadiness.
    if (last && (at < last[0] || at - last[0] > Math.max(partMs, READING_LIFE_MS))) this.points = [];
    else if (last && bucketOf(last[0]) === bucketOf(at)) {
      if (value <= last[1]) this.points[this.points.length - 1] = [at, value];
      return value <= last[1];
    }
    this.points.push([at, value]);
    if (this.points.length > (parts + 1) * (BUCKETS_PER_PART + 1)) this.points.shift();
    return true;
  }

  /** Per second, never negative. `null` until the span has been watched. */
  steadyRate(): number | null {
    const { parts, partMs, lulls } = this.shape;
    const newest = this.points.length - 1;
    const slopes: number[] = [];
    for (let end = newest; slopes.length < parts; ) {
      const start = this.before(end, partMs);
      if (start < 0) return null;
      slopes.push(this.slope(start, end));
      end = start;
    }
    const lately = this.lateRate();
    if (lately <= 0) return 0;
    slopes.sort((a, b) => a - b);
    const hasStopped = lately <= CEASED_SHARE * (slopes.at(-2) as number);
    return hasStopped ? 0 : Math.max(0, slopes[lulls] as number);
  }

  /** Per second, over the time after which growth has stopped. NaN until that has been watched. */
  lateRate(): number {
    const newest = this.points.length - 1;
    const start = this.before(newest, this.shape.stopMs);
    return start < 0 ? Number.NaN : this.slope(start, newest);
  }

  /** Per second, from the oldest point to the newest. `null` until one part has been watched. */
  netRate(): number | null {
    const [oldest, newest] = [this.points[0], this.points.at(-1)];
    return oldest && newest && newest[0] - oldest[0] >= this.shape.partMs ? slope(oldest, newest) : null;
  }

  private slope(from: number, to: number): number {
    return slope(this.points[from] as Point, this.points[to] as Point);
  }

  /** The index of the last point that is `ms` older, or -1. Leaves half a bucket for the jitter of sampling. */
  private before(end: number, ms: number): number {
    const { points, shape } = this;
    if (end < 0) return -1;
    const latestAt = (points[end] as Point)[0] - ms + shape.partMs / BUCKETS_PER_PART / 2;
    let index = end - 1;
    while (index >= 0 && (points[index] as Point)[0] > latestAt) index--;
    return index;
  }
}

/** Adds a reading to the `past` of one span, and gives its steady rate. On a calm machine `lastRate` mostly stands. */
export function followGrowth(
  past: Record<string, Point[]>,
  span: Span,
  [at, value]: Point,
  lastRate?: number | null,
): number | null {
  const trend = new Trend(SPANS[span], past[span]);
  const hasChanged = trend.add(at, value);
  past[span] = trend.points;
  if (lastRate !== undefined && !hasChanged) return lastRate;
  return lastRate === 0 && trend.lateRate() <= 0 ? 0 : trend.steadyRate();
}
