// The ledger: the one machine-wide list of leases, which is changed only under a lock.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { soundEntries } from '../core/lenient.ts';
import { SECOND_MS } from '../core/units.ts';
import { tryList, writeAtomically } from '../store/files.ts';
import type { Home } from '../store/home.ts';
import { withLock } from '../store/lock.ts';
import { stateFile } from '../store/state-file.ts';
import { isCommand, isSpawn, type Lease, leaseSchema } from './lease.ts';
import { reclaim } from './reclaim.ts';

/** Shorter than the time that the clients give a hook. */
const LOCK_WAIT_MS = 8 * SECOND_MS;

const ledgerFile = stateFile(z.object({ leases: soundEntries(leaseSchema) }));

/** The subagents' events that have yet to reach the ledger, oldest first. */
export function spawnBacklogPaths(home: Home): string[] {
  const names = tryList(home.spawnBacklog).filter((name) => name.endsWith('.json'));
  return names.sort().map((name) => join(home.spawnBacklog, name));
}

/** A look without the lock, oldest first. */
export function readLeases(home: Home, now = Date.now()): Lease[] {
  return reclaim(ledgerFile.read(home.leases)?.leases ?? [], now);
}

export interface Ledger {
  /** The living leases, oldest first. Change or replace it. */
  leases: Lease[];
  now: number;
}

/** The only way to change the ledger. Throws when the home cannot be written or the lock is not free in time. */
export function transact<T>(home: Home, change: (ledger: Ledger) => T, lockWaitMs = LOCK_WAIT_MS): Promise<T> {
  return withLock(home.leasesLock, lockWaitMs, () => {
    const now = Date.now();
    const stored = ledgerFile.read(home.leases)?.leases;
    const before = JSON.stringify(stored);
    const ledger = { leases: reclaim(stored ?? [], now), now };
    const result = change(ledger);
    const { leases } = ledger;
    // The shell hook sees only these markers. They are made first and removed last, so a kill in between hides no lease.
    const markers = [
      { path: home.spawnMarker, isDue: leases.some(isSpawn) || spawnBacklogPaths(home).length > 0 },
      { path: home.commandMarker, isDue: leases.some(isCommand) },
    ];
    for (const { path, isDue } of markers) if (isDue && !existsSync(path)) writeAtomically(path, '');
    if (JSON.stringify(leases) !== before) ledgerFile.write(home.leases, { leases });
    for (const { path, isDue } of markers) if (!isDue) rmSync(path, { force: true });
    return result;
  });
}

export type Transact = <T>(change: (ledger: Ledger) => T, lockWaitMs?: number) => Promise<T>;

export function sharedLedger(home: Home): Transact {
  return (change, lockWaitMs) => transact(home, change, lockWaitMs);
}

/** For work that cannot or must not take part in the shared one. */
export function privateLedger(): Transact {
  const ledger: Ledger = { leases: [], now: 0 };
  return async (change) => change(Object.assign(ledger, { now: Date.now() }));
}
