// Which commands are taking the machine's last memory, how fast, and how much of it. Pure.
import { sumOf } from '../core/lists.ts';
import { START_SLACK_MS } from '../process/facts.ts';
import { type Moment, reserveLineOf, smallBytesOf, stepOf } from './moment.ts';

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

export class Growth {
  private looks: Look[] = [];
  /** Each command's latest and largest size from while there was room, or else its first. */
  private withRoom = new Map<string, { bytes: number; peakBytes: number }>();

  /**
   * Takes one look, and gives the bytes a millisecond of each command that explains a real share of the latest fall. A
   * slow leak is compared with a look of long ago, and a fast one with the last.
   */
  measure(moment: Moment, commands: Sized[]): Map<string, number> {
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
    this.rememberRoomy(moment, commands);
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

  /** What it has taken since the floor. A build's size goes up and down, so in the reserve it may return to its peak. */
  takenBytes(moment: Moment, { key, bytes }: Sized): number {
    const before = this.withRoom.get(key);
    if (!before) return 0;
    return bytes - (moment.leftBytes < reserveLineOf(moment) ? before.bytes : before.peakBytes);
  }

  private rememberRoomy({ leftBytes, floorBytes }: Moment, commands: Sized[]): void {
    this.withRoom = new Map(
      commands.map(({ key, bytes }) => {
        const before = this.withRoom.get(key);
        const now = { bytes, peakBytes: Math.max(bytes, before?.peakBytes ?? 0) };
        return [key, before && leftBytes < floorBytes ? before : now];
      }),
    );
  }

  /** While memory hardly moves, each look takes the place of the one before. */
  private remember(moment: Moment, commands: Sized[]): void {
    const [earlier, last] = this.looks.slice(-2);
    if (earlier && last && earlier.leftBytes - moment.leftBytes < stepOf(moment) / 2) this.looks.pop();
    this.looks.push({ ...moment, sizes: new Map(commands.map(({ key, bytes }) => [key, bytes])) });
    if (this.looks.length > LOOKS_KEPT) this.looks.shift();
  }
}
