import type { ClientId } from '../clients/index.ts';
import type { Conduct } from '../core/session.ts';

function claudeConduct(env: NodeJS.ProcessEnv): Conduct | undefined {
  const { CLAUDE_CODE_SESSION_ATTENDED: attended, CLAUDE_CODE_ENTRYPOINT: entry = '' } = env;
  if (attended === '0') return 'autonomous';
  // A headless run that inherits an app's entry point calls itself attended, so only a terminal's word is taken.
  if (attended) return entry === 'cli' ? 'interactive' : undefined;
  // Old versions only name their entry point: `sdk-cli` with -p, `sdk-ts` or `sdk-py` under a program.
  return /^sdk-|github-action$/.test(entry) ? 'autonomous' : undefined;
}

/**
 * Whether a person is there to ask. `MAC_PRESSURE_MODE` decides, else what the client reveals.
 * Pass `client` where it is known, since a client inherits the variables of the one that started it.
 */
export function conductOf(env: NodeJS.ProcessEnv, client?: ClientId, isHeadless?: () => boolean): Conduct {
  const mode = env.MAC_PRESSURE_MODE?.trim().toLowerCase();
  if (mode === 'interactive' || mode === 'autonomous') return mode;
  const revealed = client === undefined || client === 'claude' ? claudeConduct(env) : undefined;
  return revealed ?? (isHeadless?.() ? 'autonomous' : 'interactive');
}
