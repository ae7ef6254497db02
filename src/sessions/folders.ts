import { readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Client } from '../core/snapshot.ts';
import type { Variables } from '../process/launch.ts';
import { tryReadText } from '../store/files.ts';

export const userHomeOf = (variables: Variables = {}): string => variables.HOME ?? homedir();

/** Where a client that was started with these variables keeps its files. */
export function clientFolder(client: Client, variables: Variables = {}): string {
  const home = userHomeOf(variables);
  if (client === 'claude') return variables.CLAUDE_CONFIG_DIR ?? join(home, '.claude');
  if (client === 'codex') return variables.CODEX_HOME ?? join(home, '.codex');
  return join(variables.GEMINI_CLI_HOME ?? home, '.gemini');
}

export function tryStat(
  path: string | undefined,
): { atimeMs: number; mtimeMs: number; size: number; isFile(): boolean } | undefined {
  try {
    return path === undefined ? undefined : statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function tryList(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** `undefined` for a file that is missing, too large, or a pipe, which would never end. */
export function readSmallFile(path: string, maxBytes: number): string | undefined {
  const stats = tryStat(path);
  return stats?.isFile() && stats.size <= maxBytes ? tryReadText(path) : undefined;
}
