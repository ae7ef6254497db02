// Events that met a busy lock. A hook cannot wait for it, so the next one that gets the lock records them.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { tryReadJson, writeAtomically } from '../../store/files.ts';
import type { Home } from '../../store/home.ts';
import { newLeaseId } from '../lease.ts';
import { type Ledger, spawnBacklogPaths } from '../ledger.ts';
import { reclaim } from '../reclaim.ts';
import { type GuardPolicy, recordSpawnEvent, type SpawnEvent } from './spawn-leases.ts';

export function deferSpawnEvent(home: Home, event: SpawnEvent): void {
  const at = Date.now();
  writeAtomically(join(home.spawnBacklog, `${at}-${newLeaseId()}.json`), JSON.stringify({ v: 1, at, event }));
  writeAtomically(home.spawnMarker, '');
}

export function recordBacklog(home: Home, ledger: Ledger, policy: GuardPolicy): void {
  const paths = spawnBacklogPaths(home);
  for (const path of paths) {
    const saved = tryReadJson(path) as { v?: unknown; at: number; event: SpawnEvent } | null | undefined;
    if (saved?.v === 1) {
      const then = { leases: ledger.leases, now: saved.at };
      recordSpawnEvent(then, saved.event, policy);
      ledger.leases = then.leases;
    }
    rmSync(path, { force: true });
  }
  if (paths.length > 0) ledger.leases = reclaim(ledger.leases, ledger.now);
}
