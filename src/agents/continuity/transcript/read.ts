import { tryParseJson } from '../../../host/files.ts';
import type { Client } from '../../../model/snapshot.ts';
import { MiB } from '../../../model/units.ts';
import { type Conversation, MAX_MESSAGES, type Message, messageFrom, summaryFrom } from '../thread.ts';
import { claudeTranscript } from './claude.ts';
import { codexTranscript } from './codex.ts';
import { type Entry, fieldsOf, type TranscriptFormat } from './format.ts';
import { geminiTranscript } from './gemini.ts';
import { linesFromEnd } from './lines-from-end.ts';

const FORMATS: Record<Client, TranscriptFormat> = {
  claude: claudeTranscript,
  codex: codexTranscript,
  gemini: geminiTranscript,
};

/** However large the transcript, no more than this is read. */
export const TAIL_BYTES = 32 * MiB;

function* entriesFromEnd(client: Client, path: string): Generator<Entry & { at: number }> {
  const read = FORMATS[client].createReader();
  for (const bytes of linesFromEnd(path, TAIL_BYTES)) {
    const line = fieldsOf(tryParseJson(bytes.toString()));
    const entry = read(line);
    if (entry) yield { ...entry, at: (typeof line.timestamp === 'string' && Date.parse(line.timestamp)) || 0 };
  }
}

/** The last messages, and the newest summary among them. */
export function readConversation(client: Client, path: string): Conversation {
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
export function isMidTurn(client: Client, path: string): boolean | undefined {
  for (const { midTurn } of entriesFromEnd(client, path)) if (midTurn !== undefined) return midTurn;
  return undefined;
}

const TIMESTAMP = Buffer.from('"timestamp":"');

function timeOf(line: Buffer): number | undefined {
  const start = line.indexOf(TIMESTAMP) + TIMESTAMP.length;
  if (start < TIMESTAMP.length) return undefined;
  return Date.parse(line.toString('latin1', start, line.indexOf('"', start))) || undefined;
}

/**
 * A time since which the conversation has surely not been compacted. Looks back to `horizon` at most, and parses no
 * line, since a listing asks this of every session.
 */
export function uncompactedSince(client: Client, path: string, horizon: number, maxBytes: number): number | undefined {
  const mark = Buffer.from(FORMATS[client].compactionMark);
  let since: number | undefined;
  for (const line of linesFromEnd(path, maxBytes)) {
    since = timeOf(line) ?? since;
    if (line.includes(mark) || (since !== undefined && since <= horizon)) break;
  }
  return since;
}
