// Logs each kill by the kernel's OOM killer, for `report`.
import { countOomKills, readOomVictims } from '../process/linux/oom.ts';
import type { Step, Surroundings } from './step.ts';

const monotonicMs = (): number => Number(process.hrtime.bigint()) / 1e6;

export function logOomKills({ tell }: Pick<Surroundings, 'tell'>, vmstat?: string, kernelLog?: string): Step {
  let counted = countOomKills(vmstat);
  let countedAtMs = monotonicMs();

  function check(): void {
    const [before, sinceMs] = [counted, countedAtMs];
    countedAtMs = monotonicMs();
    counted = countOomKills(vmstat) ?? before;
    const kills = (counted ?? 0) - (before ?? counted ?? 0);
    if (kills <= 0) return;
    // That a process has vanished proves nothing. Only the kernel's log names a victim, and it must agree with the count.
    const victims = readOomVictims(sinceMs, kernelLog);
    for (let n = 0; n < kills; n++) {
      const name = victims.length === kills ? victims[n] : undefined;
      const text = `The kernel killed ${name ? `"${name}"` : 'a process'} for lack of memory.`;
      tell({ type: 'oom-kill', text, details: { name } });
    }
  }

  // The count is in a long file. A kill that matters moves memory, and that brings a scan.
  return { onTick: ({ snapshot }) => void (snapshot.processes && check()), close: check };
}
