import type { ProcessFacts } from '../../host/process/facts.ts';
import { signalAll } from '../../kill/signal.ts';
import { terminate } from '../../kill/terminate.ts';
import { SECOND_MS } from '../../model/units.ts';
import { listProcessTable } from '../../probe/process-table.ts';
import type { Will } from './keeper.ts';
import { hasMarker } from './marker.ts';
import { findMembers, type JobGroup } from './membership.ts';

/** Short, since in an emergency the job may still be growing. */
const GRACE_MS = 2 * SECOND_MS;
/** A process can fork or exec between the look and the signal, so one round is not enough. */
const MAX_ROUNDS = 10;

/** Ends what `look` lists, until it lists nothing that can be ended. */
export async function endAll(look: () => ProcessFacts[], end = terminate): Promise<void> {
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const targets = look();
    if (targets.length === 0) return;
    const endings = await end(targets, { graceMs: GRACE_MS / 2 ** round });
    if (endings.every(({ outcome }) => outcome === 'survived')) return;
  }
}

async function endGroup(group: JobGroup): Promise<void> {
  const isMarked = ({ pid }: ProcessFacts): boolean => hasMarker(pid, group.marker);
  // It died between starting the job and saying so. The job's first process is the oldest with its marker.
  if (!group.leader) {
    const [first] = listProcessTable()
      .filter((row) => row.uid === process.geteuid?.() && isMarked(row))
      .sort((a, b) => a.startedAt - b.startedAt || a.pid - b.pid);
    group.leader = first && { pid: first.pgid, birth: first.birth };
  }
  await endAll(() => findMembers(group, listProcessTable(), isMarked).group);
}

/** What the keeper does when `batch`, or the watcher of a `run`, has died. */
export async function reap({ group, paused }: Will): Promise<void> {
  signalAll(paused.toReversed(), 'SIGCONT');
  if (group) await endGroup(group);
}
