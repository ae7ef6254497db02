import { safeName } from '../../core/safe-text.ts';
import { formatBytes } from '../../core/units.ts';
import { tryReadJson, writeAtomically } from '../../store/files.ts';
import type { Home } from '../../store/home.ts';
import type { Machine } from './read.ts';

export const FLEET_REFRESH_MS = 15_000;
const FLEET_LIFE_MS = 4 * FLEET_REFRESH_MS;

export function rememberFleet(home: Home, machines: Machine[], now = Date.now()): void {
  writeAtomically(home.fleet, JSON.stringify({ v: 1, at: now, machines }));
}

/** A sentence that names the other GREEN machine with the most memory available, if it has `neededBytes`. */
export function machineWithRoom(home: Home, neededBytes = 0, now = Date.now()): string | undefined {
  const saved = tryReadJson(home.fleet) as { v?: unknown; at: number; machines?: unknown } | null | undefined;
  if (saved?.v !== 1 || !(Math.abs(now - saved.at) <= FLEET_LIFE_MS) || !Array.isArray(saved.machines))
    return undefined;
  const [best] = (saved.machines as (Machine | null)[])
    .flatMap((machine) => (machine?.light === 'GREEN' && !machine.isThisMachine ? [machine] : []))
    .map(({ name, availableBytes = 0 }) => ({ name: safeName(String(name), 63), availableBytes }))
    .filter(({ availableBytes }) => availableBytes > 0 && availableBytes >= neededBytes)
    .sort((a, b) => b.availableBytes - a.availableBytes);
  return best && `The machine ${best.name} is GREEN, with ${formatBytes(best.availableBytes)} available.`;
}
