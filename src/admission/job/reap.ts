import { MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import { signalAll } from '../../process/end/signal.ts';
import { awaitExits, terminate } from '../../process/end/terminate.ts';
import type { ProcessFacts } from '../../process/facts.ts';
import { processTable } from '../../process/table.ts';
import type { Will } from './keeper.ts';
import { hasMarker } from './marker.ts';
import { findMembers, type JobGroup } from './membership.ts';

/** Short, since in an emergency the job may still be growing. */
const GRACE_MS = 2 * SECOND_MS;
/** An interruption is no emergency: there is time to write a checkpoint or roll back. */
const TIDY_MS = MINUTE_MS;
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

export const isTimeout = ({ name }: ProcessFacts): boolean => /^g?timeout$/.test(name);

/** Whether it ignores each of these. A Mac does not say, so there it ignores none. */
export function ignores({ pid }: ProcessFacts, ...names: NodeJS.Signals[]): boolean {
  return names.every((name) => processTable.ignoresSignal(pid, name));
}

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
  // As after `nohup COMMAND &`.
  const isDetached = (row: ProcessFacts): boolean =>
    row.pid !== group.leader?.pid && ignores(row, 'SIGHUP', 'SIGINT') && !ignores(row, 'SIGTERM');
  const look = (): ProcessFacts[] => {
    const { group: inGroup, tree } = findMembers(group, processTable.list(), isMarked);
    // `timeout` moves to a group of its own, and passes a signal on.
    return tree.filter((row) => (inGroup.includes(row) || isTimeout(row)) && !isDetached(row));
  };
  if (request) {
    const asked = look().filter((row) => !ignores(row, request));
    signalAll(asked, request);
    await awaitExits(asked, TIDY_MS);
  }
  await endAll(look);
}

/** What the keeper does when `batch`, or the watcher of a `run`, has died. */
export async function reap({ group, paused }: Will): Promise<void> {
  signalAll(paused.toReversed(), 'SIGCONT');
  if (group) await endGroup(group);
}
