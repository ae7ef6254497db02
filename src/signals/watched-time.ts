import type { Snapshot } from '../core/snapshot.ts';
import { SECOND_MS } from '../core/units.ts';
import { isUnbroken } from './readings.ts';

/** A gap that was stalled for more than this share was a freeze. The ticks around a sleep cannot stall so long. */
const FROZEN_SHARE = 0.2;

/**
 * How long the machine has been watched without a break. A gap is a break, unless the machine spent it stalled on
 * memory: then it froze the monitor too, and that is the worst time to start every window again.
 */
export class WatchedTime {
  seconds = 0;
  /** The machine stalled through much of the time since the snapshot before. */
  wasFrozen = false;
  private last?: { at: number; since: number; stallSeconds?: number };

  add({ at, memory }: Snapshot): void {
    const last = this.last;
    const stallSeconds = memory?.stallSeconds;
    const stalledMs = ((stallSeconds ?? 0) - (last?.stallSeconds ?? stallSeconds ?? 0)) * SECOND_MS;
    this.wasFrozen = !!last && at > last.at && stalledMs > FROZEN_SHARE * (at - last.at);
    const since = last && (this.wasFrozen || isUnbroken(last.at, at)) ? last.since : at;
    this.last = { at, since, stallSeconds: stallSeconds ?? last?.stallSeconds };
    this.seconds = (at - since) / SECOND_MS;
  }
}
