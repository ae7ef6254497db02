// A job's exit code need not show that a part of it was killed: `make` exits with 2 whatever became of its recipe.

import { countOomKills } from '../../process/linux/oom.ts';
import { readEvents } from '../../store/event-log.ts';
import type { Home } from '../../store/home.ts';

/** Returns a function that says what has killed a process on this machine since now, if anything has. */
export function watchForKills(home: Home, vmstat?: string): () => string | undefined {
  const [since, oomKills] = [Date.now(), countOomKills(vmstat) ?? 0];
  return () => {
    if ((countOomKills(vmstat) ?? 0) > oomKills) return 'the kernel killed a process for memory';
    const stops = readEvents(home).filter(({ type }) => type === 'emergency-stop' || type === 'kill');
    return stops.some(({ at }) => at >= since) ? 'mac-pressure ended a process' : undefined;
  };
}
