// Which of the agents' commands are taking the machine's last memory, and how fast. Pure.
import type { Conditions } from '../../admission/conditions.ts';
import { canSwap, leftBytes as measureLeft } from '../../admission/job/floor.ts';
import { sumOf } from '../../core/lists.ts';
import { START_SLACK_MS } from '../../process/facts.ts';

/** Memory at one look. The floor is the free memory below which it is about to run out. */
export interface Moment {
  at: number;
  leftBytes: number;
  floorBytes: number;
  /** The kernel can still swap, so what is left may stand still while a command grows. */
  canSwap?: boolean;
}

export const momentOf = (conditions: Conditions, floorBytes: number, at: number): Moment => ({
  at,
  leftBytes: measureLeft(conditions),
  floorBytes,
  canSwap: canSwap(conditions, floorBytes),
});

export interface Sized {
  key: string;
  bytes: number;
  startedAt: number;
}

/** A smaller fall is a steady machine's jitter. */
export const stepOf = ({ floorBytes }: Moment): number => floorBytes / 32;

/** A hook, or the `--kill` that would bring room back, holds less: its Node takes some 15 MiB, and this is at least 32. */
export const smallBytesOf = ({ floorBytes }: Moment): number => floorBytes / 4;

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
