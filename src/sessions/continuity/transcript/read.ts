import { readClaudeLine } from '../../../clients/claude/transcript.ts';
import { readCodexLine } from '../../../clients/codex/transcript.ts';
import { createGeminiReader } from '../../../clients/gemini/transcript.ts';
import type { ClientId } from '../../../clients/index.ts';
import { MiB } from '../../../core/units.ts';
import { tryParseJson } from '../../../store/files.ts';
import { type Conversation, MAX_MESSAGES, type Message, messageFrom, summaryFrom } from '../thread.ts';
import { type Entry, fieldsOf, type LineReader } from './format.ts';
import { linesFromEnd } from './lines-from-end.ts';

const READERS: Record<ClientId, () => LineReader> = {
  claude: () => readClaudeLine,
  codex: () => readCodexLine,
  gemini: createGeminiReader,
};

/** However large the transcript, no more than this is read. */
const TAIL_BYTES = 32 * MiB;

function* entriesFromEnd(client: ClientId, path: string): Generator<Entry & { at: number }> {
  const read = READERS[client]();
  for (const bytes of linesFromEnd(path, TAIL_BYTES)) {
    const line = fieldsOf(tryParseJson(bytes.toString()));
    const entry = read(line);
    if (entry) yield { ...entry, at: (typeof line.timestamp === 'string' && Date.parse(line.timestamp)) || 0 };
  }
}

/** The last messages, and the newest summary among them. */
export function readConversation(client: ClientId, path: string): Conversation {
  const messages: Message[] = [];
  let summary: Conversation['summary'];
  for (const { role, text = '', at } of entriesFromEnd(client, path)) {
    if (role === 'summary') summary ??= summaryFrom(text, at);
    const message = role && role !== 'summary' && messageFrom(role, text, at);
    if (message && messages.unshift(message) === MAX_MESSAGES) break;
  }
  return { messages, summary };
}

/** Whether the last turn is unfinished. `undefined` when the transcript does not say. */
export function isMidTurn(client: ClientId, path: string): boolean | undefined {
  for (const { midTurn } of entriesFromEnd(client, path)) if (midTurn !== undefined) return midTurn;
  return undefined;
}
