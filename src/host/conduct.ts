import type { Conduct } from '../model/hook.ts';
import type { Client } from '../model/snapshot.ts';

function claudeConduct(env: NodeJS.ProcessEnv): Conduct | undefined {
  if (env.CLAUDE_CODE_SESSION_ATTENDED) return env.CLAUDE_CODE_SESSION_ATTENDED === '0' ? 'autonomous' : 'interactive';
  // Old versions only name their entry point: `sdk-cli` with -p, `sdk-ts` or `sdk-py` under a program.
  return env.CLAUDE_CODE_ENTRYPOINT?.startsWith('sdk-') ? 'autonomous' : undefined;
}

/**
 * Whether a person is there to ask. `MAC_PRESSURE_MODE` decides, else what the client reveals.
 * Pass `client` where it is known, since a client inherits the variables of the one that started it.
 */
export function conductOf(env: NodeJS.ProcessEnv, client?: Client, isHeadless?: () => boolean): Conduct {
  const mode = env.MAC_PRESSURE_MODE?.trim().toLowerCase();
  if (mode === 'interactive' || mode === 'autonomous') return mode;
  const revealed = client === undefined || client === 'claude' ? claudeConduct(env) : undefined;
  return revealed ?? (isHeadless?.() ? 'autonomous' : 'interactive');
}
