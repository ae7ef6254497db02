// Whether a person is there to ask. Without one, nothing that needs consent can be ended.
import { ALL_CLIENTS, CLIENTS, type ClientId } from '../clients/index.ts';
import { readInvocation, UNSEEN_INVOCATION } from '../clients/invocation.ts';
import type { Conduct } from '../core/session.ts';
import { KiB } from '../core/units.ts';
import { tryReadStart } from '../store/files.ts';

export function modeIn(env: NodeJS.ProcessEnv): Conduct | undefined {
  const mode = env.MAC_PRESSURE_MODE?.trim().toLowerCase();
  return mode === 'interactive' || mode === 'autonomous' ? mode : undefined;
}

/**
 * What the environment says: `MAC_PRESSURE_MODE`, else the client's own variables.
 * Pass `client` where it is known, since a client inherits the variables of the one that started it.
 */
export function statedConduct(env: NodeJS.ProcessEnv, client?: ClientId): Conduct | undefined {
  const clients = client ? [CLIENTS[client]] : ALL_CLIENTS;
  return modeIn(env) ?? clients.map(({ processes }) => processes.conductIn?.(env)).find(Boolean);
}

export const conductOf = (env: NodeJS.ProcessEnv, client?: ClientId, isHeadless?: () => boolean): Conduct =>
  statedConduct(env, client) ?? (isHeadless?.() ? 'autonomous' : 'interactive');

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
