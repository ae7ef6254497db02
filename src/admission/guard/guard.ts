// Brings subagents' requests and events to the ledger of leases, within the time that a hook has.
import { SECOND_MS } from '../../core/units.ts';
import type { Home } from '../../store/home.ts';
import { LockBusyError } from '../../store/lock.ts';
import { readConditions } from '../conditions.ts';
import { readLeases, transact } from '../ledger.ts';
import { deferSpawnEvent, recordBacklog } from './backlog.ts';
import { type Decision, decideSpawn } from './objections.ts';
import { dropDenied, type GuardPolicy, recordSpawnEvent, type SpawnEvent } from './spawn-leases.ts';

/** Well inside a handler's deadline, after which the call would go through unanswered. */
const SPAWN_WAIT_MS = 3 * SECOND_MS;
/** A client may give the hook for a session's end as little as 3 s. */
const EVENT_WAIT_MS = SECOND_MS;

/** Decides on a spawn and takes its lease in one transaction, so that calls at the same instant cannot pass the cap. */
export async function requestSpawn(
  home: Home,
  event: SpawnEvent,
  policy: GuardPolicy,
  isOverridden: boolean,
): Promise<Decision> {
  const conditions = readConditions(home);
  const decided = (decision: Decision): Decision => (isOverridden ? { ...decision, outcome: 'silent' } : decision);
  try {
    return await transact(
      home,
      (ledger) => {
        recordBacklog(home, ledger, policy);
        dropDenied(ledger, event, policy);
        const decision = decided(decideSpawn(ledger, conditions, policy, event));
        if (decision.outcome !== 'refuse') recordSpawnEvent(ledger, event, policy);
        return decision;
      },
      SPAWN_WAIT_MS,
    );
  } catch (error) {
    // A lock is soon free again, so `block` can ask for another try. A home that cannot be written must not end all spawning.
    const isBusy = error instanceof LockBusyError;
    const unlocked = { leases: readLeases(home), now: Date.now() };
    const decision = decided(decideSpawn(unlocked, conditions, policy, { ...event, isBusy }));
    if (isBusy && decision.outcome !== 'refuse') deferSpawnEvent(home, event);
    return decision;
  }
}

export async function reportSpawnEvent(home: Home, event: SpawnEvent, policy: GuardPolicy): Promise<void> {
  try {
    await transact(
      home,
      (ledger) => {
        recordBacklog(home, ledger, policy);
        recordSpawnEvent(ledger, event, policy);
      },
      EVENT_WAIT_MS,
    );
  } catch (error) {
    if (!(error instanceof LockBusyError)) throw error;
    deferSpawnEvent(home, event);
  }
}
