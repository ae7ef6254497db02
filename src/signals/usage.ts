// How much memory and CPU something uses, and how much it has lately gained.
import { HOUR_MS, MINUTE_MS, SECOND_MS } from '../core/units.ts';

/** A size, and moving averages of it. The distance between the two is what was gained over that time. */
export interface Size {
  bytes: number;
  secondsAgoBytes: number;
  minutesAgoBytes: number;
  hourAgoBytes: number;
}

export interface Usage extends Size {
  /** Averaged over about half a minute. */
  cores: number;
}

/** A gain below this share of the size is not told. */
const NOISE_SHARE = 0.08;
const SECONDS_AGO_MS = 20 * SECOND_MS;
const MINUTES_AGO_MS = 5 * MINUTE_MS;
const CORES_MS = 30 * SECOND_MS;

/** Something that appeared while we watched has gained all that it holds. */
export function firstSize(bytes: number, isNew: boolean): Size {
  const before = isNew ? 0 : bytes;
  return { bytes, secondsAgoBytes: before, minutesAgoBytes: before, hourAgoBytes: before };
}

/** Moves the averages on to a new reading. `elapsedMs` is the time since the one before. */
export class Averager {
  private readonly elapsedSeconds: number;
  /** How far each average goes towards the new reading. */
  private readonly weights: Record<'seconds' | 'minutes' | 'hour' | 'cores', number>;

  constructor(elapsedMs: number) {
    const over = (timeConstantMs: number): number => 1 - Math.exp(-elapsedMs / timeConstantMs);
    this.elapsedSeconds = elapsedMs / SECOND_MS;
    this.weights = {
      seconds: over(SECONDS_AGO_MS),
      minutes: over(MINUTES_AGO_MS),
      hour: over(HOUR_MS),
      cores: over(CORES_MS),
    };
  }

  addSize(size: Size, bytes: number): void {
    const between = (size.bytes + bytes) / 2;
    size.secondsAgoBytes += (between - size.secondsAgoBytes) * this.weights.seconds;
    size.minutesAgoBytes += (between - size.minutesAgoBytes) * this.weights.minutes;
    size.hourAgoBytes += (between - size.hourAgoBytes) * this.weights.hour;
    size.bytes = bytes;
  }

  addCpu(usage: Usage, cpuSeconds: number, isFirstReading: boolean): void {
    if (this.elapsedSeconds <= 0 || (cpuSeconds === 0 && usage.cores === 0)) return;
    const cores = Math.max(0, cpuSeconds) / this.elapsedSeconds;
    usage.cores += (cores - usage.cores) * (isFirstReading ? 1 : this.weights.cores);
  }
}

export function totalUsage(items: Iterable<Usage>): Usage {
  const total: Usage = { cores: 0, ...firstSize(0, true) };
  for (const item of items) {
    total.bytes += item.bytes;
    total.secondsAgoBytes += item.secondsAgoBytes;
    total.minutesAgoBytes += item.minutesAgoBytes;
    total.hourAgoBytes += item.hourAgoBytes;
    total.cores += item.cores;
  }
  return total;
}

/** About what was gained over the shortest time in which the gain is clearly above noise. */
export function recentGain(size: Size): { bytes: number; ms: number } | undefined {
  return [
    { bytes: size.bytes - size.secondsAgoBytes, ms: SECONDS_AGO_MS },
    { bytes: size.bytes - size.minutesAgoBytes, ms: MINUTES_AGO_MS },
    { bytes: size.bytes - size.hourAgoBytes, ms: HOUR_MS },
  ].find(({ bytes }) => bytes > NOISE_SHARE * size.bytes);
}

export const hourGain = ({ bytes, hourAgoBytes }: Size): number => bytes - hourAgoBytes;

export function growthPerSecond(size: Size): number {
  const gain = recentGain(size);
  return gain ? (gain.bytes * SECOND_MS) / gain.ms : 0;
}
