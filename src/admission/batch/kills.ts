// A job's exit code need not show that a part of it was killed: `make` exits with 2 whatever became of its recipe, and
// a program may leave with 0 on TERM.

import { countOomKills } from '../../process/linux/oom.ts';
import { type LoggedEvent, readEvents } from '../../store/event-log.ts';
import type { Home } from '../../store/home.ts';

export interface KillWatch {
  /** Takes the PIDs that the job has now. */
  see(members: number[]): void;
  /** What has cut the job short, or may have if it failed. */
  find(hasFailed: boolean): string | undefined;
}

/** Watches from now on. */
export function watchForKills(home: Home, vmstat?: string): KillWatch {
  const [since, oomKills] = [Date.now(), countOomKills(vmstat) ?? 0];
  let living: number[] = [];
  // From then on, the PID may be a stranger's.
  const goneAt = new Map<number, number>();
  const hitsJob = ({ type, at, pids }: LoggedEvent): boolean =>
    ['signalled', 'emergency-stop'].includes(type) &&
    Array.isArray(pids) &&
    pids.some((pid) => living.includes(pid) || at <= (goneAt.get(pid) ?? 0));
  return {
    see(members) {
      for (const pid of living) goneAt.set(pid, Date.now());
      living = members;
    },
    find(hasFailed) {
      const events = readEvents(home).filter(({ at }) => at >= since);
      if (events.some(hitsJob)) return 'mac-pressure ended a process of it';
      if (!hasFailed) return undefined;
      if ((countOomKills(vmstat) ?? 0) > oomKills) return 'the kernel killed a process for memory';
      // A process that came and went between two looks is not known as the job's.
      const hasStopped = events.some(({ type }) => ['signalled', 'emergency-stop', 'kill'].includes(type));
      return hasStopped ? 'mac-pressure ended a process' : undefined;
    },
  };
}
