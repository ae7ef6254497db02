// Events that met a busy lock. A hook cannot wait for it, so the next one that gets the lock records them.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { writeAtomically } from '../../store/files.ts';
import type { Home } from '../../store/home.ts';
import { stateFile } from '../../store/state-file.ts';
import { newLeaseId } from '../lease.ts';
import { type Ledger, spawnBacklogPaths } from '../ledger.ts';
import { reclaim } from '../reclaim.ts';
import { type GuardPolicy, recordSpawnEvent, type SpawnEvent, spawnEventSchema } from './spawn-leases.ts';

const backlogFile = stateFile(z.object({ at: z.number(), event: spawnEventSchema }));

export function deferSpawnEvent(home: Home, event: SpawnEvent): void {
  const at = Date.now();
  backlogFile.write(join(home.spawnBacklog, `${at}-${newLeaseId()}.json`), { at, event });
  writeAtomically(home.spawnMarker, '');
}

export function recordBacklog(home: Home, ledger: Ledger, policy: GuardPolicy): void {
  const paths = spawnBacklogPaths(home);
  for (const path of paths) {
    const saved = backlogFile.read(path);
    if (saved) {
      const then = { leases: ledger.leases, now: saved.at };
      recordSpawnEvent(then, saved.event, policy);
      ledger.leases = then.leases;
    }
    rmSync(path, { force: true });
  }
  if (paths.length > 0) ledger.leases = reclaim(ledger.leases, ledger.now);
}
