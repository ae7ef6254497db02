import { HOUR_MS, MINUTE_MS, SECOND_MS } from '../core/units.ts';
import { easing } from './time.ts';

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

const NOISE_SHARE = 0.08;
const SECONDS_AGO_MS = 20 * SECOND_MS;
const MINUTES_AGO_MS = 5 * MINUTE_MS;
const CORES_MS = 30 * SECOND_MS;

/** Something that appeared while we watched has gained all that it holds. */
export function firstSize(bytes: number, isNew: boolean): Size {
  const before = isNew ? 0 : bytes;
  return { bytes, secondsAgoBytes: before, minutesAgoBytes: before, hourAgoBytes: before };
}

/** Moves sizes and CPU use on by `elapsedMs`. Made once a scan, since it is applied to every process. */
export class Step {
  readonly #elapsedSeconds: number;
  readonly #seconds: number;
  readonly #minutes: number;
  readonly #hour: number;
  readonly #cores: number;

  constructor(elapsedMs: number) {
    this.#elapsedSeconds = elapsedMs / SECOND_MS;
    this.#seconds = easing(elapsedMs, SECONDS_AGO_MS);
    this.#minutes = easing(elapsedMs, MINUTES_AGO_MS);
    this.#hour = easing(elapsedMs, HOUR_MS);
    this.#cores = easing(elapsedMs, CORES_MS);
  }

  resize(size: Size, bytes: number): void {
    const between = (size.bytes + bytes) / 2;
    size.secondsAgoBytes += (between - size.secondsAgoBytes) * this.#seconds;
    size.minutesAgoBytes += (between - size.minutesAgoBytes) * this.#minutes;
    size.hourAgoBytes += (between - size.hourAgoBytes) * this.#hour;
    size.bytes = bytes;
  }

  burn(usage: Usage, cpuSeconds: number, isFirstReading: boolean): void {
    if (this.#elapsedSeconds <= 0) return;
    const cores = Math.max(0, cpuSeconds) / this.#elapsedSeconds;
    usage.cores += (cores - usage.cores) * (isFirstReading ? 1 : this.#cores);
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

export function growthPerSecond(size: Size): number {
  const gain = recentGain(size);
  return gain ? (gain.bytes * SECOND_MS) / gain.ms : 0;
}
