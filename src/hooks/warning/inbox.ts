import { join } from 'node:path';
import { CLIENTS } from '../../clients/index.ts';
import type { Home } from '../../store/home.ts';
import type { HookFlags } from '../flags.ts';

/** Where the shell entry looks, without the payload: it has one for a session, a client's process, or anyone. */
export interface Inbox {
  /** Holds what its listeners have heard. `hooks/mac-pressure-hook` works out the same path. */
  folder: string;
  /** The light files as the shell entry read them. Left out when it cannot tell this caller from others. */
  seen?: string;
  /** The folder is a process's, and one Codex server holds many sessions. */
  isShared: boolean;
}

export function inboxOf(home: Home, flags: HookFlags, sessionId: string | undefined, env: NodeJS.ProcessEnv): Inbox {
  const { sessionVariable } = CLIENTS[flags.client].hooks;
  const named = sessionVariable && env[sessionVariable];
  const key = named || flags.caller || '';
  const isUsable = /^[0-9A-Za-z-]+$/.test(key);
  // A variable that names another session was inherited from an outer client.
  const isOwn = isUsable && (!named || named === sessionId);
  return {
    folder: join(home.listeners, `${flags.client}-${isUsable ? key : 'any'}`),
    seen: isOwn ? flags.seen : undefined,
    isShared: !named,
  };
}
