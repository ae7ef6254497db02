// The workers of a pool whose parent a stop has ended would wait for ever, with their copy of its memory.

import { terminate } from '../../process/end/terminate.ts';
import type { ProcessFacts } from '../../process/facts.ts';
import { processTable } from '../../process/table.ts';
import { logTargets } from '../../store/event-log.ts';
import type { Home } from '../../store/home.ts';

/** The same for as long as it neither computes nor moves data. */
async function countersOf({ pid, cpuSeconds }: ProcessFacts): Promise<string> {
  const io = await processTable.readIoBytes([pid]).catch(() => undefined);
  return `${cpuSeconds} ${io?.get(pid)?.bytes ?? performance.now()}`;
}

export class IdleForks {
  /** By instance id, at the stop. */
  private readonly counters = new Map<string, Promise<string>>();

  note(instanceIds: Set<string>, tree: ProcessFacts[]): void {
    for (const row of tree) if (instanceIds.has(row.instanceId)) this.counters.set(row.instanceId, countersOf(row));
  }

  /** Ends those that have done nothing since, and wait for no child. */
  async end(home: Home, left: ProcessFacts[]): Promise<void> {
    const idle: ProcessFacts[] = [];
    for (const row of left) {
      const then = await this.counters.get(row.instanceId);
      if (then && !left.some(({ ppid }) => ppid === row.pid) && then === (await countersOf(row))) idle.push(row);
    }
    if (idle.length === 0) return;
    logTargets(home, idle);
    await terminate(idle);
  }
}
