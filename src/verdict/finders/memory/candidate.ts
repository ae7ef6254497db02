import type { WatchedProcess } from '../../../signals/observation.ts';
import type { Size } from '../../../signals/usage.ts';
import type { CulpritDraft } from '../finder.ts';

/** One way to look at who holds memory. Candidates may overlap: the best of those that do is named. */
export interface Candidate {
  score: number;
  size: Size;
  /** `unwanted` is worth clearing away whatever grows. A `command` of a living session may be one of many that share the blame. */
  sort?: 'unwanted' | 'command';
  members: WatchedProcess[];
  /** `isMain`: it is named first, and nothing else has outgrown it. */
  blame(isMain: boolean): CulpritDraft;
}

/** How much of what it holds counts in a candidate's rank: the less its fix costs anyone, the more. */
export const EASE = {
  leftover: 3,
  orphan: 3,
  /** Left by a session that has ended, and perhaps still wanted. */
  leftWanted: 2,
  idleSession: 2,
  mcp: 2,
  runner: 2,
  tool: 1.5,
  work: 1.5,
  unusedContainer: 1.5,
  session: 1,
  container: 1,
  foreign: 0.6,
  kernel: 0.3,
  unseen: 0.3,
  model: 0.1,
};

/** What it holds, times how easy its fix is, plus what it gained: the more lately, the more that counts. */
export function memoryScore(size: Size, ease: number): number {
  const gain = (before: number): number => Math.max(0, size.bytes - before);
  return ease * size.bytes + gain(size.hourAgoBytes) + 2 * gain(size.minutesAgoBytes) + 4 * gain(size.secondsAgoBytes);
}
