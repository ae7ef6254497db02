import { closeSync, constants, futimesSync, openSync } from 'node:fs';
import { attempt } from '../core/errors.ts';

/** Tells the supervisor, if this agent has one, that it is alive. */
export function touchHeartbeat({ MAC_PRESSURE_HEARTBEAT: path }: NodeJS.ProcessEnv): void {
  if (!path) return;
  // A missed heartbeat must not break the work that it reports on.
  attempt(() => {
    const fd = openSync(path, constants.O_WRONLY | constants.O_CREAT | constants.O_NONBLOCK, 0o600);
    futimesSync(fd, new Date(), new Date());
    closeSync(fd);
  });
}
