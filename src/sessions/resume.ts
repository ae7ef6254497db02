import type { ClientId } from '../clients/index.ts';
import { printable, shellWord } from '../core/safe-text.ts';
import type { OpenSession } from './session.ts';

const RESUME: Record<ClientId, { byId: string; withoutId: string }> = {
  claude: { byId: 'claude --resume', withoutId: 'claude --resume' },
  codex: { byId: 'codex resume', withoutId: 'codex resume' },
  gemini: { byId: 'gemini --resume', withoutId: 'gemini --resume latest' },
};

/** A character that a terminal would act on is written for `printf`, so that the line is safe to show and still right. */
export function pathWord(path: string): string {
  if (printable(path, path.length) === path) return shellWord(path);
  const bytes = [...Buffer.from(`${path}/`)].map((byte) => {
    const character = String.fromCharCode(byte);
    return /[\w./ -]/.test(character) ? character : `\\${byte.toString(8).padStart(3, '0')}`;
  });
  return `"$(printf '${bytes.join('')}')"`;
}

/** Without an id that can be trusted, the client offers its own list or takes its latest. */
export function resumeCommand({ client, cwd, sessionId }: Pick<OpenSession, 'client' | 'cwd' | 'sessionId'>): string {
  const { byId, withoutId } = RESUME[client];
  const command = sessionId && /^\w[\w-]{0,99}$/.test(sessionId) ? `${byId} ${sessionId}` : withoutId;
  return cwd ? `cd ${pathWord(cwd)} && ${command}` : command;
}
