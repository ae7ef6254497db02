// The one machine-wide record of who was promised what.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { SECOND_MS } from '../core/units.ts';
import { tryParseJson, tryReadText, writeAtomically } from '../store/files.ts';
import type { Home } from '../store/home.ts';
import { withLock } from '../store/lock.ts';
import { isSpawn, type Lease } from './lease.ts';
import { reclaim } from './reclaim.ts';

/** Shorter than the time that the clients give a hook. */
const LOCK_WAIT_MS = 8 * SECOND_MS;

/** The subagents' events that have yet to reach the ledger, oldest first. */
export function spawnBacklogPaths(home: Home): string[] {
  const folder = home.spawnBacklog;
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.json')) : [];
  return names.sort().map((name) => join(folder, name));
}

function isLease(value: Partial<Lease> | null): value is Lease {
  if (typeof value?.id !== 'string' || ![value.since, value.seenAt, value.expectedBytes].every(Number.isFinite)) {
    return false;
  }
  if (value.kind === 'job') return Number.isFinite(value.heldBytes) && Boolean(value.needs);
  return value.kind === 'spawn' || value.kind === 'agent';
}

function parseLedger(text: string | undefined): Lease[] {
  const ledger = tryParseJson(text) as { v?: unknown; leases?: unknown } | null | undefined;
  return ledger?.v === 1 && Array.isArray(ledger.leases) ? ledger.leases.filter(isLease) : [];
}

/** A look without the lock, oldest first. */
export function readLeases(home: Home, now = Date.now()): Lease[] {
  return reclaim(parseLedger(tryReadText(home.leases)), now);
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
    const before = tryReadText(home.leases);
    const ledger = { leases: reclaim(parseLedger(before), now), now };
    const result = change(ledger);
    const after = JSON.stringify({ v: 1, leases: ledger.leases });
    // The marker is made first and removed last, so a kill in between never hides a lease from the hook.
    const hasSpawns = ledger.leases.some(isSpawn) || spawnBacklogPaths(home).length > 0;
    if (hasSpawns && !existsSync(home.spawnMarker)) writeAtomically(home.spawnMarker, '');
    if (after !== before) writeAtomically(home.leases, after);
    if (!hasSpawns) rmSync(home.spawnMarker, { force: true });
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
