// Which leases have lapsed: their holder has died, or has given no sign of life for too long.
import { elapsedMs } from '../core/cadence.ts';
import { livesOf, ownInstanceId, UNSEEN_LIFE_MS } from '../process/identity.ts';
import { tryStat } from '../store/files.ts';
import { isCommand, type Lease, type SpawnLease } from './lease.ts';

/** A growing transcript is a sign of life that costs no hook call. */
function isHeardFrom(spawn: SpawnLease, now: number): boolean {
  const isRecent = (at: number): boolean => elapsedMs(at, now) < spawn.patienceMs;
  return isRecent(spawn.seenAt) || (spawn.state === 'running' && isRecent(tryStat(spawn.transcript)?.mtimeMs ?? 0));
}

/** The leases that are still in force. */
export function reclaim(leases: Lease[], now: number): Lease[] {
  if (leases.length === 0) return leases;
  // We know that we live, which saves a Mac a command.
  const own = ownInstanceId();
  const others = leases.flatMap(({ holder }) => (holder && holder !== own ? holder : []));
  const lives = livesOf(others);
  return leases.filter((lease) => {
    const life = lease.holder ? (lives[others.indexOf(lease.holder)] ?? 'alive') : 'unseen';
    if (life === 'gone') return false;
    // An agent's command may end while the monitor, which holds its lease, is stuck.
    const isSure = life === 'alive' && !isCommand(lease);
    if (lease.kind === 'job') return isSure || elapsedMs(lease.seenAt, now) < UNSEEN_LIFE_MS;
    return lease.kind === 'spawn' ? isHeardFrom(lease, now) : elapsedMs(lease.since, now) < lease.settleMs;
  });
}
