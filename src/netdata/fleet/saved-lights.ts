// The other machines' lights as the monitor last read them, so that a refusal can name a machine with room.
import * as z from 'zod/mini';
import { elapsedMs } from '../../core/cadence.ts';
import { soundEntries } from '../../core/lenient.ts';
import { largest } from '../../core/lists.ts';
import { safeName } from '../../core/safe-text.ts';
import { formatBytes } from '../../core/units.ts';
import { LIGHTS } from '../../core/verdict.ts';
import { MACHINE_NAME_LIMIT } from '../../store/config/fleet.ts';
import type { Home } from '../../store/home.ts';
import { stateFile } from '../../store/state-file.ts';

export const FLEET_REFRESH_MS = 15_000;
const FLEET_LIFE_MS = 4 * FLEET_REFRESH_MS;

const machineSchema = z.object({
  name: z.string(),
  /** That machine's own verdict. UNKNOWN when it has stopped streaming. */
  light: z.enum(LIGHTS),
  isThisMachine: z._default(z.boolean(), false),
  /** These are left out when they are not known. */
  availableBytes: z.optional(z.number()),
  cpuPercent: z.optional(z.number()),
  /** When it last sent its light. */
  at: z.optional(z.number()),
});
export type FleetMachine = z.output<typeof machineSchema>;

const fleetFile = stateFile(z.object({ at: z.number(), machines: soundEntries(machineSchema) }));

export function rememberFleet(home: Home, machines: FleetMachine[], now = Date.now()): void {
  fleetFile.write(home.fleet, { at: now, machines });
}

/** A sentence that names the other GREEN machine with the most memory available, if it has `neededBytes`. */
export function machineWithRoom(home: Home, neededBytes = 0, now = Date.now()): string | undefined {
  const saved = fleetFile.read(home.fleet);
  if (!saved || elapsedMs(saved.at, now) > FLEET_LIFE_MS) return undefined;
  const roomy = saved.machines
    .filter(({ light, isThisMachine }) => light === 'GREEN' && !isThisMachine)
    .map(({ name, availableBytes = 0 }) => ({ name: safeName(name, MACHINE_NAME_LIMIT), availableBytes }))
    .filter(({ availableBytes }) => availableBytes > 0 && availableBytes >= neededBytes);
  const best = largest(roomy, ({ availableBytes }) => availableBytes);
  return best && `The machine ${best.name} is GREEN, with ${formatBytes(best.availableBytes)} available.`;
}
