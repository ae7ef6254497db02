import { ALL_CLIENTS, CLIENTS, type ClientId } from '../clients/index.ts';
import { readInvocation, UNSEEN_INVOCATION } from '../clients/invocation.ts';
import type { Conduct } from '../core/session.ts';
import { KiB } from '../core/units.ts';
import { tryReadStart } from '../store/files.ts';

/**
 * Whether a person is there to ask. `MAC_PRESSURE_MODE` decides, else what the client reveals.
 * Pass `client` where it is known, since a client inherits the variables of the one that started it.
 */
export function conductOf(env: NodeJS.ProcessEnv, client?: ClientId, isHeadless?: () => boolean): Conduct {
  const mode = env.MAC_PRESSURE_MODE?.trim().toLowerCase();
  if (mode === 'interactive' || mode === 'autonomous') return mode;
  const candidates = client ? [CLIENTS[client]] : ALL_CLIENTS;
  const revealed = candidates.map(({ processes }) => processes.conductIn?.(env)).find(Boolean);
  return revealed ?? (isHeadless?.() ? 'autonomous' : 'interactive');
}

/** Whether the session runs without a person, by how its process was started. False when that cannot be read. */
export function isHeadless(client: ClientId, pid: number | undefined, transcript: string | undefined): boolean {
  const { command, processes } = CLIENTS[client];
  try {
    const invocation = pid === undefined ? UNSEEN_INVOCATION : readInvocation(pid, command);
    return processes.isHeadless(invocation, process.env, transcript && tryReadStart(transcript, 4 * KiB));
  } catch {
    return false;
  }
}
