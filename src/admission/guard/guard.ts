import { existsSync } from 'node:fs';
import { SECOND_MS } from '../../core/units.ts';
import type { Home } from '../../store/home.ts';
import { LockBusyError } from '../../store/lock.ts';
import { readLeases, transact } from '../ledger.ts';
import { readConditions } from '../read-conditions.ts';
import { deferSpawnEvent, recordBacklog } from './backlog.ts';
import { type Weighing, weighSpawn } from './objections.ts';
import { dropDenied, type GuardPolicy, recordSpawnEvent, type SpawnEvent } from './spawn-leases.ts';
import { wasAnswered } from './transcripts.ts';

/** Well inside a handler's deadline, after which the call would go through unanswered. */
const SPAWN_WAIT_MS = 3 * SECOND_MS;
/** Codex gives the hook for a session's end 3 s. */
const EVENT_WAIT_MS = SECOND_MS;

/** Weighs a spawn and takes its lease in one transaction, so calls in the same instant cannot all get the last place. */
export async function requestSpawn(
  home: Home,
  event: SpawnEvent,
  policy: GuardPolicy,
  isOverridden: boolean,
): Promise<Weighing> {
  const conditions = readConditions(home);
  const decided = (weighing: Weighing): Weighing => (isOverridden ? { ...weighing, outcome: 'silent' } : weighing);
  try {
    return await transact(
      home,
      (ledger) => {
        recordBacklog(home, ledger, policy);
        dropDenied(ledger, event, policy, wasAnswered);
        const weighing = decided(weighSpawn(ledger, conditions, policy, event));
        if (weighing.outcome !== 'refuse') recordSpawnEvent(ledger, event, policy);
        return weighing;
      },
      SPAWN_WAIT_MS,
    );
  } catch (error) {
    // A busy lock passes, so `block` can ask for another try. A home that cannot be written must not end all spawning.
    const isBusy = error instanceof LockBusyError;
    const look = { leases: readLeases(home), now: Date.now() };
    const weighing = decided(weighSpawn(look, conditions, policy, { ...event, isBusy }));
    if (isBusy && weighing.outcome !== 'refuse') deferSpawnEvent(home, event);
    return weighing;
  }
}

export const hasSpawnLeases = (home: Home): boolean => existsSync(home.spawnMarker);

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
