// Which commands are taking the machine's last memory, how fast, and how much of it. Pure.
import { elapsedMs, READING_LIFE_MS } from '../core/cadence.ts';
import { sumOf } from '../core/lists.ts';
import { START_SLACK_MS } from '../process/facts.ts';
import { isSmallJob, type Moment, reserveLineOf, smallBytesOf, stepOf } from './moment.ts';

export interface Sized {
  key: string;
  bytes: number;
  startedAt: number;
}

/** Over a shorter span, the machine's reading and those of the processes are too far apart in time to compare. */
const SHORTEST_SPAN_MS = 90;
const LOOKS_KEPT = 64;
/** To pause what explains less of the fall than this would not save the machine. */
const REAL_SHARE = 0.25;

type Look = Moment & { sizes: Map<string, number> };

const gainsSince = ({ at, sizes }: Look, commands: Sized[]): Pick<Sized, 'key' | 'bytes'>[] =>
  commands.map(({ key, bytes, startedAt }) => ({
    key,
    bytes: Math.max(0, bytes - (sizes.get(key) ?? (startedAt >= at - START_SLACK_MS ? 0 : bytes))),
  }));

const totalOf = (gains: Pick<Sized, 'bytes'>[]): number => sumOf(gains, ({ bytes }) => bytes);

/** What is remembered of one command. */
interface Marks {
  /** From the last look with room, or else its first. */
  withRoom: { bytes: number; peakBytes: number; leftBytes: number };
  /** From when it last grew by a step. */
  stepped: { bytes: number; at: number };
}

function nextMarks(marks: Marks | undefined, moment: Moment, { bytes }: Sized): Marks {
  const { at, leftBytes, floorBytes } = moment;
  if (!marks || leftBytes >= floorBytes) {
    const peakBytes = Math.max(bytes, marks?.withRoom.peakBytes ?? 0);
    return { withRoom: { bytes, peakBytes, leftBytes }, stepped: { bytes, at } };
  }
  return bytes - marks.stepped.bytes >= stepOf(moment) ? { ...marks, stepped: { bytes, at } } : marks;
}

export class Growth {
  private looks: Look[] = [];
  private marks = new Map<string, Marks>();

  /** Takes one look, and gives the bytes a millisecond of each command that is taking the last memory. */
  measure(moment: Moment, commands: Sized[]): Map<string, number> {
    this.forgetStale(moment);
    const rates = this.explainFall(moment, commands);
    // Where other programs come and go, the latest fall is always theirs, however much a slow leak has taken.
    for (const command of commands.filter((one) => !rates.has(one.key) && this.isCreeping(moment, one))) {
      const { stepped } = this.marks.get(command.key) as Marks;
      rates.set(command.key, (command.bytes - stepped.bytes) / Math.max(1, moment.at - stepped.at));
    }
    this.marks = new Map(commands.map((one) => [one.key, nextMarks(this.marks.get(one.key), moment, one)]));
    return rates;
  }

  /**
   * What it has taken since the floor. A build's size goes up and down, so it may return to its peak. Past the reserve
   * that holds only for one that has always been small: it did not fill the machine, and its end would not save it.
   */
  takenBytes(moment: Moment, { key, bytes }: Sized): number {
    const before = this.marks.get(key)?.withRoom;
    if (!before) return 0;
    const mayReturn = moment.leftBytes >= reserveLineOf(moment) || isSmallJob(moment, before.peakBytes);
    return bytes - (mayReturn ? before.peakBytes : before.bytes);
  }

  forgetFall(): void {
    this.looks = [];
  }

  /** With room, no look is taken. What a command gained in that time is not why memory is short now. */
  private forgetStale({ at }: Moment): void {
    if (elapsedMs(this.looks.at(-1)?.at ?? at, at) <= READING_LIFE_MS) return;
    this.looks = [];
    this.marks.clear();
  }

  /** It has taken much since the floor, which the machine has really lost, and it still grows. */
  private isCreeping(moment: Moment, command: Sized): boolean {
    const marks = this.marks.get(command.key);
    if (!marks || moment.leftBytes >= moment.floorBytes) return false;
    const hasFallen = moment.canSwap || marks.withRoom.leftBytes - moment.leftBytes >= smallBytesOf(moment) / 2;
    const hasStepped = command.bytes - marks.stepped.bytes >= stepOf(moment);
    return hasFallen && hasStepped && this.takenBytes(moment, command) >= smallBytesOf(moment);
  }

  /** Those that explain a real share of the latest fall. A slow leak is compared with a look of long ago, a fast one with the last. */
  private explainFall(moment: Moment, commands: Sized[]): Map<string, number> {
    const { at, leftBytes } = moment;
    // From before memory last came back, a command's growth says nothing of the present fall.
    if (leftBytes > (this.looks.at(-1)?.leftBytes ?? 0) + stepOf(moment)) this.looks = [];
    const fallSince = (look: Look): number => {
      const isSwapping = moment.canSwap && leftBytes < moment.floorBytes;
      const gainedBytes = isSwapping ? totalOf(gainsSince(look, commands)) : 0;
      return Math.max(look.leftBytes - leftBytes, gainedBytes >= smallBytesOf(moment) ? gainedBytes : 0);
    };
    const before = this.looks.findLast((look) => fallSince(look) >= stepOf(moment) && at - look.at >= SHORTEST_SPAN_MS);
    this.remember(moment, commands);
    if (!before) return new Map();

    const gains = gainsSince(before, commands);
    const fallBytes = fallSince(before);
    const totalBytes = totalOf(gains);
    if (totalBytes < REAL_SHARE * fallBytes) return new Map();
    // Forks share their pages, so sizes can rise by more than the machine has lost.
    const perMs = Math.min(1, fallBytes / totalBytes) / (at - before.at);
    const leastBytes = REAL_SHARE * Math.max(...gains.map(({ bytes }) => bytes));
    return new Map(gains.filter(({ bytes }) => bytes >= leastBytes).map(({ key, bytes }) => [key, bytes * perMs]));
  }

  /** While memory hardly moves, each look takes the place of the one before. */
  private remember(moment: Moment, commands: Sized[]): void {
    const [earlier, last] = this.looks.slice(-2);
    if (earlier && last && earlier.leftBytes - moment.leftBytes < stepOf(moment) / 2) this.looks.pop();
    this.looks.push({ ...moment, sizes: new Map(commands.map(({ key, bytes }) => [key, bytes])) });
    if (this.looks.length > LOOKS_KEPT) this.looks.shift();
  }
}
