import { closeSync, constants, existsSync, futimesSync, openSync } from 'node:fs';
import { attempt } from '../core/errors.ts';

/**
 * The supervisor makes this file for the beats that we give on an agent's behalf, so that the other shows only what the
 * agent wrote itself. `hooks/mac-pressure-hook` knows the name too.
 */
export const indirectHeartbeat = (path: string): string => `${path}.indirect`;

/** Tells the supervisor, if this agent has one, that it is alive. */
export function touchHeartbeat({ MAC_PRESSURE_HEARTBEAT: path }: NodeJS.ProcessEnv): void {
  if (!path) return;
  const target = existsSync(indirectHeartbeat(path)) ? indirectHeartbeat(path) : path;
  // A missed heartbeat must not break the work that it reports on.
  attempt(() => {
    const fd = openSync(target, constants.O_WRONLY | constants.O_CREAT | constants.O_NONBLOCK, 0o600);
    futimesSync(fd, new Date(), new Date());
    closeSync(fd);
  });
}
