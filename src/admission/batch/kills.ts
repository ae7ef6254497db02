// A job's exit code need not show that a part of it was killed: `make` exits with 2 whatever became of its recipe.

import { tryLook } from '../../core/errors.ts';
import { field, readKernelFile } from '../../process/linux/kernel-files.ts';
import { readEvents } from '../../store/event-log.ts';
import type { Home } from '../../store/home.ts';

/** It counts kills at a cgroup's limit too. A Mac has no such count. */
const countOomKills = (vmstat: string): number =>
  field(
    tryLook(() => readKernelFile(vmstat)),
    'oom_kill ',
  ) ?? 0;

/** Returns a function that says what has killed a process on this machine since now, if anything has. */
export function watchForKills(home: Home, vmstat = '/proc/vmstat'): () => string | undefined {
  const [since, oomKills] = [Date.now(), countOomKills(vmstat)];
  return () => {
    if (countOomKills(vmstat) > oomKills) return 'the kernel killed a process for memory';
    const stops = readEvents(home).filter(({ type }) => type === 'emergency-stop' || type === 'kill');
    return stops.some(({ at }) => at >= since) ? 'mac-pressure ended a process' : undefined;
  };
}
