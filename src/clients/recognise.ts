import { bareName, type Program } from '../programs/program.ts';
import type { ClientId } from './index.ts';

/** Claude Code's native binary is a file named after its version. */
const VERSION_NAME = /^\d+\.\d+\.\d+(-[\w.]+)?$/;

const BY_NAME: [RegExp, ClientId][] = [
  // Its daemon's children have two words in argv[0].
  [/^(claude( bg-(spare|pty-host))?|@anthropic-ai\/claude-(code|agent-sdk))$/, 'claude'],
  [/^(codex|@openai\/codex|codex-(x86_64|aarch64)-[\w-]*)$/, 'codex'],
  [/^(gemini|@google\/gemini-cli)$/, 'gemini'],
];

const BY_PATH: [RegExp, ClientId][] = [
  [/\/claude\/versions\/\d[^/]*$|\/claude-code\/cli\.m?js$/, 'claude'],
  [/\/codex(-cli)?\/bin\/codex\.js$/, 'codex'],
  [/\/gemini-cli\/(bundle\/gemini|dist\/index)\.js$/, 'gemini'],
];

const find = (patterns: [RegExp, ClientId][], text: string): ClientId | undefined =>
  patterns.find(([pattern]) => pattern.test(text))?.[1];

/** The client that this program is. Clients also run their own binary under another name, as a tool; that is none. */
export function clientOf({ name, path }: Program, executable: string): ClientId | undefined {
  const client = find(BY_NAME, name) ?? find(BY_PATH, path);
  if (client || !VERSION_NAME.test(name)) return client;
  return find(BY_PATH, executable) ?? find(BY_NAME, bareName(executable));
}

/** By name alone, a client cannot be told from a tool or a script. */
export const couldBeClient = (name: string): boolean =>
  VERSION_NAME.test(name) || /^(node|bun|deno|claude|codex|gemini)/.test(name);
