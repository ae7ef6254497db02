import type { ClientId } from '../../clients/index.ts';
import { shortHash } from '../../core/hash.ts';
import { fileName, type Launch, SURROUNDINGS } from '../../process/launch.ts';

/** What a process's environment says about the sessions above it. Identifiers are kept only as hashes. */
export interface Markers {
  claudePid?: number;
  /** For each client that left a mark: a hash of its session's id, or '' where it gives none. */
  tokens: Partial<Record<ClientId, string>>;
  /** Changes when the environment passes through a multiplexer or an editor. */
  surroundings: string;
  /** Its environment could not be read, so the lack of a mark means nothing. */
  isHidden?: boolean;
  ignoresHangup?: boolean;
  /** Its shell started it through `nohup`. */
  isUnderNohup?: boolean;
  isUnderSetsid?: boolean;
}

export const tokenOf = (id: string): string => shortHash(id) + shortHash(`${id.length}${id}`);

export function markersOf({
  variables,
  isHidden,
  ignoresHangup,
}: Pick<Launch, 'variables' | 'isHidden' | 'ignoresHangup'>): Markers {
  const { CLAUDE_PID = '', CLAUDE_CODE_SESSION_ID: claudeId, CLAUDECODE, GEMINI_CLI } = variables;
  const codexId = variables.CODEX_SESSION_ID ?? variables.CODEX_THREAD_ID;
  const claudePid = /^[1-9]\d{0,6}$/.test(CLAUDE_PID) ? Number(CLAUDE_PID) : undefined;
  const tokens: Markers['tokens'] = {};
  if (claudeId || claudePid || CLAUDECODE) tokens.claude = claudeId ? tokenOf(claudeId) : '';
  if (codexId) tokens.codex = tokenOf(codexId);
  if (GEMINI_CLI) tokens.gemini = '';
  const surroundings = shortHash(SURROUNDINGS.map((name) => variables[name]).join('\0'));
  const starter = fileName(variables._ ?? '');
  return {
    claudePid,
    tokens,
    surroundings,
    isHidden,
    ignoresHangup,
    // The shell names only the first word of `setsid nohup`.
    isUnderNohup: starter === 'nohup' || (starter === 'setsid' && ignoresHangup === undefined),
    isUnderSetsid: starter === 'setsid' || undefined,
  };
}

export const markedClients = ({ tokens }: Markers): ClientId[] => Object.keys(tokens) as ClientId[];

/** Whether both carry the same mark of this client, as they do when one inherited it from the other. */
export function sameMark(client: ClientId, a: Markers, b: Markers): boolean {
  return a.tokens[client] === b.tokens[client] && (client !== 'claude' || a.claudePid === b.claudePid);
}

export const sameMarks = (a: Markers, b: Markers): boolean =>
  [...markedClients(a), ...markedClients(b)].every((client) => sameMark(client, a, b));
