// A kill's wait after TERM. Before KILL it tries what Ctrl-C would have done: a database may be waiting for its clients, as
// Postgres does, and a parent for its workers among the targets, which have had no signal yet.

import { isRepeatableKind } from '../core/kinds.ts';
import { lostFrom } from '../core/lists.ts';
import type { ProcessReading } from '../core/snapshot.ts';
import type { ListedProcess } from '../core/verdict.ts';
import { LONGEST_SAVE_MS, type SaveLimits } from '../process/end/saving.ts';
import { signalAll } from '../process/end/signal.ts';
import { type AwaitEnd, awaitAll } from '../process/end/terminate.ts';
import { ProcessTree } from '../process/tree.ts';
import { DATA_SERVERS } from '../programs/catalogue.ts';
import { isSubshellOf } from '../programs/shell/running-script.ts';
import { findAgain, type Look } from './look.ts';

/** Python's, where it does not fork, as on a Mac. */
const SPAWNED_WORKER = /\bmultiprocessing\.(spawn|forkserver)\b/;

/** Call it before the signal. */
export async function prepareWait(targets: ListedProcess[], look: Look, given: SaveLimits): Promise<AwaitEnd> {
  let wasUrgent = false;
  const isUrgent: SaveLimits['isUrgent'] = (state) => {
    wasUrgent = !!given.isUrgent?.(state);
    return wasUrgent;
  };
  const limits = { ...given, isUrgent };
  const awaitEnd = await look.prepareForSaves(targets, limits);
  const tree = new ProcessTree(findAgain(look, targets));
  const isDatabase = ({ tool = '' }: ProcessReading): boolean => DATA_SERVERS.has(tool);
  const isWorkerOf = (parent: ProcessReading, { pid }: ProcessReading): boolean =>
    isSubshellOf(look.argvOf(parent.pid), look.argvOf(pid)) || SPAWNED_WORKER.test(look.argvOf(pid).join(' '));
  // Only a pool of its own workers. A script, driver or runner would answer a child's end with the next child.
  const workersOf = (one: ProcessReading): ProcessReading[] =>
    one.kind === 'shell' || isRepeatableKind(one.kind) || !look.catchesTerm?.(one.pid)
      ? []
      : tree.withDescendants(
          tree.childrenOf(one).filter((child) => isWorkerOf(one, child)),
          (child) => isWorkerOf(one, child),
        );
  return async (asked, graceMs, kernel) => {
    const due = await awaitEnd(asked, graceMs, kernel);
    const waiting = due
      .flatMap(({ pid }) => tree.get(pid) ?? [])
      .filter((one) => isDatabase(one) || workersOf(one).length > 0);
    if (wasUrgent || waiting.length === 0) return due;
    const databases = waiting.filter(isDatabase);
    const workers = lostFrom(waiting, databases).flatMap(workersOf);
    const awaitWorkers = await look.prepareForSaves(workers, limits);
    const again = await look.prepareForSaves(waiting, {
      ...limits,
      quietMs: databases.length > 0 ? LONGEST_SAVE_MS : 0,
    });
    signalAll([...databases, ...workers], (one) => (databases.includes(one) ? 'SIGINT' : 'SIGTERM'), kernel);
    await awaitAll(workers, graceMs, kernel, awaitWorkers);
    await awaitAll(waiting, graceMs, kernel, again);
    return due;
  };
}
