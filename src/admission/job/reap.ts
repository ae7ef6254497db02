import { MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import { signalAll } from '../../process/end/signal.ts';
import { awaitExits, terminateAll } from '../../process/end/terminate.ts';
import type { ProcessFacts } from '../../process/facts.ts';
import { isInBackgroundUnderNohup } from '../../process/nohup.ts';
import { processTable } from '../../process/table.ts';
import type { Will } from './keeper.ts';
import { hasMarker } from './marker.ts';
import { findMembers, type JobGroup } from './membership.ts';

/** Short, since in an emergency the job may still be growing. */
export const GRACE_MS = 2 * SECOND_MS;
/** An interruption is no emergency: there is time to write a checkpoint or roll back. */
const TIDY_MS = MINUTE_MS;

export const isTimeout = ({ name }: ProcessFacts): boolean => /^g?timeout$/.test(name);

/** Ends what Ctrl-C would end of a typed command, and its plain background children. `request` lets them tidy up first. */
export async function endGroup(group: JobGroup, request?: NodeJS.Signals): Promise<void> {
  const isMarked = ({ pid }: ProcessFacts): boolean => hasMarker(pid, group.marker);
  // It died between starting the job and saying so. The job's first process is the oldest with its marker.
  if (!group.leader) {
    const [first] = processTable
      .list()
      .filter((row) => row.uid === process.geteuid?.() && isMarked(row))
      .sort((a, b) => a.startedAt - b.startedAt || a.pid - b.pid);
    group.leader = first && { pid: first.pgid, instanceId: first.instanceId };
  }
  const isDetached = (row: ProcessFacts): boolean => row.pid !== group.leader?.pid && isInBackgroundUnderNohup(row.pid);
  const look = (): ProcessFacts[] => {
    const { group: inGroup, tree } = findMembers(group, processTable.list(), isMarked);
    // `timeout` moves to a group of its own, and passes a signal on.
    return tree.filter((row) => (inGroup.includes(row) || isTimeout(row)) && !isDetached(row));
  };
  if (request) {
    const asked = look().filter((row) => !processTable.ignoresSignal(row.pid, request));
    signalAll(asked, request);
    await awaitExits(asked, TIDY_MS);
  }
  await terminateAll(look, GRACE_MS);
}

/** What the keeper does when `batch`, or the watcher of a `run`, has died. */
export async function reap({ group, paused }: Will): Promise<void> {
  signalAll(paused.toReversed(), 'SIGCONT');
  if (group) await endGroup(group);
}
