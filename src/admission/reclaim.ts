import { statSync } from 'node:fs';
import { MINUTE_MS } from '../core/units.ts';
import { parseInstanceId } from '../process/facts.ts';
import { ownInstanceId } from '../process/identity.ts';
import { processTable } from '../process/table.ts';
import { elapsedMs, type Lease, type SpawnLease } from './lease.ts';

/** A job's holder in another PID namespace cannot be checked, so its heartbeat is believed for this long. */
const UNSEEN_JOB_LIFE_MS = MINUTE_MS;

export type Life = 'alive' | 'gone' | 'unseen';

/** Like `lifeOf`, with one look at the process table for all: on macOS each look is a command. */
export function readLives(instanceIds: string[]): (instanceId: string) => Life {
  const own = parseInstanceId(ownInstanceId());
  const others = instanceIds
    .filter((instanceId) => instanceId !== ownInstanceId())
    .flatMap((instanceId) => parseInstanceId(instanceId)?.pid ?? []);
  const living = processTable.read([...new Set(others)]).filter((facts) => !facts.zombie);
  return (instanceId) => {
    if (instanceId === ownInstanceId() || living.some((facts) => facts.instanceId === instanceId)) return 'alive';
    const theirs = parseInstanceId(instanceId);
    return theirs?.boot === own?.boot && theirs?.pidNamespace !== own?.pidNamespace ? 'unseen' : 'gone';
  };
}

function writtenAt(path: string | undefined): number {
  try {
    return statSync(path as string).mtimeMs;
  } catch {
    return 0;
  }
}

/** A growing transcript is a sign of life that costs no hook call. */
function isHeardFrom(spawn: SpawnLease, now: number): boolean {
  const isRecent = (at: number): boolean => elapsedMs(at, now) < spawn.patienceMs;
  return isRecent(spawn.seenAt) || (spawn.state === 'running' && isRecent(writtenAt(spawn.transcript)));
}

/** The leases that are still in force. */
export function reclaim(leases: Lease[], now: number, read = readLives): Lease[] {
  if (leases.length === 0) return leases;
  const lifeOf = read(leases.flatMap((lease) => lease.holder ?? []));
  return leases.filter((lease) => {
    const life = lease.holder ? lifeOf(lease.holder) : 'unseen';
    if (life === 'gone') return false;
    if (lease.kind === 'job') return life === 'alive' || elapsedMs(lease.seenAt, now) < UNSEEN_JOB_LIFE_MS;
    return lease.kind === 'spawn' ? isHeardFrom(lease, now) : elapsedMs(lease.since, now) < lease.settleMs;
  });
}
