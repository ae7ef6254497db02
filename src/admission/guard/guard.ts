import { existsSync } from 'node:fs';
import type { Home } from '../../host/home.ts';
import { spawnMarkerPath, transact } from '../ledger.ts';
import { readConditions } from '../read-conditions.ts';
import { type Weighing, weighSpawn } from './objections.ts';
import { dropDenied, type GuardPolicy, recordSpawnEvent, type SpawnEvent, takeSpawnLease } from './spawn-leases.ts';
import { wasAnswered } from './transcripts.ts';

/** Weighs a spawn and takes its lease in one transaction, so calls in the same instant cannot all get the last place. */
export function requestSpawn(
  home: Home,
  event: SpawnEvent,
  policy: GuardPolicy,
  isOverridden: boolean,
): Promise<Weighing> {
  const conditions = readConditions(home);
  return transact(home, (ledger) => {
    dropDenied(ledger, event, policy, wasAnswered);
    const weighing = weighSpawn(ledger, conditions, policy);
    if (isOverridden) weighing.outcome = 'silent';
    if (weighing.outcome !== 'refuse') takeSpawnLease(ledger, event, policy);
    return weighing;
  });
}

export const hasSpawnLeases = (home: Home): boolean => existsSync(spawnMarkerPath(home));

export function reportSpawnEvent(home: Home, event: SpawnEvent, policy: GuardPolicy): Promise<void> {
  return transact(home, (ledger) => recordSpawnEvent(ledger, event, policy));
}
