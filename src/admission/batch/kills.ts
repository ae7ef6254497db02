// A job's exit code need not show that we ended a part of it: a program may leave with 0 on TERM.

import { type LoggedEvent, readEvents } from '../../store/event-log.ts';
import type { Home } from '../../store/home.ts';

export interface KillWatch {
  /** Takes the PIDs that the job has now. */
  see(members: number[]): void;
  wasHit(): boolean;
}

/** Watches from now on. */
export function watchForKills(home: Home): KillWatch {
  const since = Date.now();
  let living: number[] = [];
  // From then on, the PID may be a stranger's.
  const goneAt = new Map<number, number>();
  const hitsJob = ({ type, at, pids }: LoggedEvent): boolean =>
    type === 'signalled' &&
    Array.isArray(pids) &&
    pids.some((pid) => living.includes(pid) || at <= (goneAt.get(pid) ?? 0));
  return {
    see(members) {
      for (const pid of living) goneAt.set(pid, Date.now());
      living = members;
    },
    wasHit: () => readEvents(home).some((event) => event.at >= since && hitsJob(event)),
  };
}
