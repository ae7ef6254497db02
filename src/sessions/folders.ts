import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ClientId } from '../clients/index.ts';
import type { Variables } from '../process/launch.ts';

export const userHomeOf = (variables: Variables = {}): string => variables.HOME ?? homedir();

/** Where a client that was started with these variables keeps its files. */
export function clientFolder(client: ClientId, variables: Variables = {}): string {
  const home = userHomeOf(variables);
  if (client === 'claude') return variables.CLAUDE_CONFIG_DIR ?? join(home, '.claude');
  if (client === 'codex') return variables.CODEX_HOME ?? join(home, '.codex');
  return join(variables.GEMINI_CLI_HOME ?? home, '.gemini');
}
