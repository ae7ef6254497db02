import { join } from 'node:path';
import { MiB } from '../core/units.ts';
import type { Verdict } from '../core/verdict.ts';
import type { Home } from '../store/home.ts';
import { HISTORY_NAMES } from '../store/layout.ts';

/** A file, or a folder, with the most that it may hold. */
export interface Bounded {
  path: string;
  maxBytes: number;
}

/** Where one source's history lies. */
export interface HistoryFiles {
  tallies: Bounded;
  episodes: Bounded;
  segments: Bounded;
  /** The tally and the episode that are still open. */
  current: string;
}

/**
 * What `start --trace` played is kept apart from the machine's own record, in an eighth of the room. With the logs of
 * events and of sessions the two come to 45.5 MiB, which is under 50 MB.
 */
export function historyFiles(home: Home, source: Verdict['source']): HistoryFiles {
  const [folder, share] = source === 'live' ? [home.history, 1] : [home.playedHistory, 1 / 8];
  const bounded = (name: string, mebibytes: number): Bounded => ({
    path: join(folder, name),
    maxBytes: mebibytes * MiB * share,
  });
  return {
    tallies: bounded(HISTORY_NAMES.tallies, 6),
    episodes: bounded(HISTORY_NAMES.episodes, 10),
    segments: bounded(HISTORY_NAMES.segments, 20),
    current: join(folder, HISTORY_NAMES.current),
  };
}
