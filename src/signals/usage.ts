// How much memory and CPU something uses, and how much it has lately gained.
import { HOUR_MS, MINUTE_MS, SECOND_MS } from '../core/units.ts';
import { START_SLACK_MS } from '../process/facts.ts';

/** What something held `ms` ago. */
interface Mark {
  ms: number;
  bytes: number;
}

/** Gains are told from the older mark, which is one to two spans old once that much has been watched. */
interface Span extends Mark {
  nextMs: number;
  nextBytes: number;
}

/** A size, and moving averages of it. Their distance from it is steady enough to rank by, but no figure to tell. */
export interface Size {
  bytes: number;
  secondsAgoBytes: number;
  minutesAgoBytes: number;
  hourAgoBytes: number;
  /** Real readings, one for each of `SPANS_MS`. Left out until there is one. */
  spans?: Span[];
}

export interface Usage extends Size {
  /** Averaged over about half a minute. */
  cores: number;
}

/** A gain below this share of the size is not told. */
const NOISE_SHARE = 0.08;
const SECONDS_AGO_MS = 20 * SECOND_MS;
const MINUTES_AGO_MS = 5 * MINUTE_MS;
const SPANS_MS = [SECONDS_AGO_MS, MINUTES_AGO_MS, HOUR_MS];
const CORES_MS = 30 * SECOND_MS;

/** Something that appeared while we watched has gained all that it holds. */
export function firstSize(bytes: number, isNew: boolean): Size {
  const before = isNew ? 0 : bytes;
  return { bytes, secondsAgoBytes: before, minutesAgoBytes: before, hourAgoBytes: before };
}

const spansFrom = ({ ms, bytes }: Mark): Span[] => SPANS_MS.map(() => ({ ms, bytes, nextMs: ms, nextBytes: bytes }));

/** True of most sleeping processes. */
const hasAlwaysBeen = (size: Size, bytes: number): boolean =>
  size.bytes === bytes &&
  size.secondsAgoBytes === bytes &&
  size.minutesAgoBytes === bytes &&
  size.hourAgoBytes === bytes;

/** Moves sizes on to their readings at `at`. `lastAt` is the time of those before. */
export class Averager {
  private readonly elapsedMs: number;
  private readonly isSetBack: boolean;
  /** For each span, whether a new one begins. That goes by the clock, so the marks of several things can be added. */
  private readonly turns: boolean[];
  /** How far each average goes towards the new reading. */
  private readonly weights: Record<'seconds' | 'minutes' | 'hour' | 'cores', number>;

  constructor(
    private readonly at: number,
    private readonly lastAt: number | undefined,
  ) {
    const elapsedMs = Math.max(0, at - (lastAt ?? at));
    const over = (timeConstantMs: number): number => 1 - Math.exp(-elapsedMs / timeConstantMs);
    this.elapsedMs = elapsedMs;
    this.isSetBack = at < (lastAt ?? at);
    this.turns = SPANS_MS.map((ms) => Math.floor(at / ms) !== Math.floor((lastAt ?? at) / ms));
    this.weights = {
      seconds: over(SECONDS_AGO_MS),
      minutes: over(MINUTES_AGO_MS),
      hour: over(HOUR_MS),
      cores: over(CORES_MS),
    };
  }

  addSize(size: Size, bytes: number): void {
    if (!hasAlwaysBeen(size, bytes)) {
      const between = (size.bytes + bytes) / 2;
      size.secondsAgoBytes += (between - size.secondsAgoBytes) * this.weights.seconds;
      size.minutesAgoBytes += (between - size.minutesAgoBytes) * this.weights.minutes;
      size.hourAgoBytes += (between - size.hourAgoBytes) * this.weights.hour;
      size.bytes = bytes;
    }
    if (size.spans && !this.isSetBack) this.moveSpans(size, this.elapsedMs);
    else size.spans = spansFrom({ ms: 0, bytes });
  }

  /** For a size's first reading. What began at `bornAt`, since the readings before, is known to have held nothing. */
  begin(size: Size, bornAt = this.lastAt): void {
    const { at, lastAt = Number.POSITIVE_INFINITY } = this;
    const isNew = bornAt !== undefined && lastAt <= at && bornAt >= lastAt - START_SLACK_MS;
    size.spans = spansFrom({ ms: 0, bytes: isNew ? 0 : size.bytes });
    if (isNew) this.moveSpans(size, Math.max(0, at - Math.max(bornAt, lastAt)));
  }

  addCpu(usage: Usage, cpuSeconds: number, isFirstReading: boolean): void {
    if (this.elapsedMs <= 0 || (cpuSeconds === 0 && usage.cores === 0)) return;
    const cores = (Math.max(0, cpuSeconds) * SECOND_MS) / this.elapsedMs;
    usage.cores += (cores - usage.cores) * (isFirstReading ? 1 : this.weights.cores);
  }

  private moveSpans({ spans = [], bytes }: Size, byMs: number): void {
    for (let index = 0; index < spans.length; index++) {
      const span = spans[index] as Span;
      span.ms += byMs;
      span.nextMs += byMs;
      if (!this.turns[index]) continue;
      span.ms = span.nextMs;
      span.bytes = span.nextBytes;
      span.nextMs = 0;
      span.nextBytes = bytes;
    }
  }
}

/** The older mark counts. What the other held by then is known only if it was not yet there. */
function addMark(total: Mark, mark: Mark | undefined): void {
  const younger = mark && mark.ms < total.ms ? mark : total;
  total.bytes += mark && (mark.ms === total.ms || younger.bytes === 0) ? mark.bytes : Number.NaN;
  total.ms = Math.max(total.ms, mark?.ms ?? 0);
}

export function totalUsage(items: Iterable<Usage>): Usage {
  const spans = spansFrom({ ms: 0, bytes: 0 });
  const total: Usage = { cores: 0, ...firstSize(0, true), spans };
  for (const item of items) {
    total.bytes += item.bytes;
    total.secondsAgoBytes += item.secondsAgoBytes;
    total.minutesAgoBytes += item.minutesAgoBytes;
    total.hourAgoBytes += item.hourAgoBytes;
    total.cores += item.cores;
    for (let index = 0; index < spans.length; index++) addMark(spans[index] as Span, item.spans?.[index]);
  }
  return total;
}

/** What was really gained, over the shortest time in which that is clearly above noise. */
export function recentGain({ bytes, spans = [] }: Size): Mark | undefined {
  return spans
    .map((then) => ({ bytes: bytes - then.bytes, ms: then.ms }))
    .find((gain) => gain.ms >= SECOND_MS && gain.bytes > NOISE_SHARE * bytes);
}

/** How far the size is above each of its averages, the shortest first. */
export const risesOf = (size: Size): number[] =>
  [size.secondsAgoBytes, size.minutesAgoBytes, size.hourAgoBytes].map((before) => size.bytes - before);

export const isGrowing = (size: Size): boolean => risesOf(size).some((rise) => rise > NOISE_SHARE * size.bytes);

/** Both grow, and neither holds or has gained, over any time, clearly more than twice as much as the other. */
export function growAlike(a: Size, b: Size): boolean {
  const keepsUp = (one: Size, other: Size): boolean => {
    const theirs = risesOf(other);
    return (
      isGrowing(one) &&
      one.bytes >= other.bytes / 2 &&
      risesOf(one).every((rise, index) => rise + NOISE_SHARE * one.bytes >= (theirs[index] as number) / 2)
    );
  };
  return keepsUp(a, b) && keepsUp(b, a);
}

export const hourGain = ({ bytes, hourAgoBytes }: Size): number => bytes - hourAgoBytes;

export function growthPerSecond(size: Size): number {
  const gain = recentGain(size);
  return gain ? (gain.bytes * SECOND_MS) / gain.ms : 0;
}
