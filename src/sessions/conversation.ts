// Reads a session's transcript, from its end, in whatever format its client writes.
import * as z from 'zod/mini';
import { CLIENTS, type ClientId } from '../clients/index.ts';
import { inside, withoutInjected } from '../clients/injected-text.ts';
import type { Entry } from '../clients/transcripts.ts';
import { lenient } from '../core/lenient.ts';
import { clip } from '../core/safe-text.ts';
import { KiB, MiB } from '../core/units.ts';
import { tryParseJson } from '../store/files.ts';
import { linesFromEnd } from '../store/lines-from-end.ts';

export const MAX_MESSAGES = 50;
const MAX_CHARACTERS = { user: 300, assistant: 2000, summary: 20_000 };
/** However large the transcript, no more than this is read. */
const TAIL_BYTES = 32 * MiB;

/** 0 when the transcript gives no time. */
const time = z.catch(z.number(), 0);

export const conversationSchema = z.object({
  /** Oldest first. */
  messages: z.array(z.object({ role: z.enum(['user', 'assistant']), text: z.string(), at: time })),
  /** From the newest compaction. */
  summary: lenient(z.object({ text: z.string(), at: time })),
});

export type Conversation = z.infer<typeof conversationSchema>;
export type Message = Conversation['messages'][number];

export function messageFrom(role: Message['role'], raw: string, at: number): Message | undefined {
  const text = withoutInjected(raw);
  return text ? { role, text: clip(text, MAX_CHARACTERS[role]), at } : undefined;
}

export function summaryFrom(raw: string, at: number): Conversation['summary'] {
  // A model may write its analysis first, and the summary in a tag after it.
  const text = inside('summary', raw) ?? raw.trim();
  return text ? { text: clip(text, MAX_CHARACTERS.summary), at } : undefined;
}

const lineSchema = z.looseObject({ timestamp: lenient(z.string()) });

function* entriesFromEnd(client: ClientId, path: string): Generator<Entry & { at: number }> {
  const read = CLIENTS[client].transcripts?.createReader();
  if (!read) return;
  for (const bytes of linesFromEnd(path, TAIL_BYTES)) {
    const line = lineSchema.safeParse(tryParseJson(bytes.toString())).data;
    const entry = line && read(line);
    if (entry) yield { ...entry, at: Date.parse(line.timestamp ?? '') || 0 };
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

/** Whether a tool call of the last turn has had no answer yet. */
export function hasOpenCall(client: ClientId, path: string): boolean {
  const answered = new Set<string>();
  for (const { role, isLast, calls = [], answers = [] } of entriesFromEnd(client, path)) {
    if (role === 'user' || isLast) break;
    if (calls.some((id) => !answered.has(id))) return true;
    for (const id of answers) answered.add(id);
  }
  return false;
}

/** The newest line that belongs to a turn. */
export function lastTurnStep(client: ClientId, path: string): (Pick<Entry, 'isLast'> & { at: number }) | undefined {
  for (const entry of entriesFromEnd(client, path)) if (entry.midTurn !== undefined && !entry.isAside) return entry;
  return undefined;
}

/**
 * Whether the work since then was cut short, by an error or an interruption, or has yet to end. An answer counts as its end
 * unless the client went on by itself, as after a hook or a background command, and not on the person's next prompt.
 * `wasDone`: an answer is known that this transcript may not have.
 */
export function isUnfinishedSince(client: ClientId, path: string, since: number, wasDone = false): boolean {
  let [hasTurn, hasGoneOn, hasPrompt] = [false, false, false];
  for (const { isLast, midTurn, isAside, isBareCommand, role, at } of entriesFromEnd(client, path)) {
    if (at > 0 && at < since) break;
    if (isLast) return hasGoneOn && !hasPrompt;
    hasTurn ||= midTurn !== undefined && !isAside;
    hasGoneOn ||= !!midTurn;
    hasPrompt ||= role === 'user' || !!isBareCommand;
  }
  return hasTurn && !wasDone;
}

const TIMESTAMP = '"timestamp":"';
/** A client may write an old message again, so the search ends only after this much of them in a row. */
const OLD_LINES_BYTES = 128 * KiB;

function timeIn(line: Buffer): number | undefined {
  const found = line.indexOf(TIMESTAMP);
  const start = found + TIMESTAMP.length;
  return (found >= 0 && Date.parse(line.toString('latin1', start, line.indexOf('"', start)))) || undefined;
}

/**
 * A time since which the conversation has surely not been compacted. Stops looking at `horizon`, or after `maxBytes`.
 * A listing asks this of every session, so it searches the bytes and parses no line.
 */
export function uncompactedSince(
  client: ClientId,
  path: string,
  horizon: number,
  maxBytes: number,
): number | undefined {
  const mark = CLIENTS[client].transcripts?.compactionMark;
  if (!mark) return undefined;
  let since: number | undefined;
  let oldBytes = 0;
  for (const line of linesFromEnd(path, maxBytes)) {
    since = timeIn(line) ?? since;
    oldBytes = since !== undefined && since <= horizon ? oldBytes + line.length : 0;
    if (line.includes(mark) || oldBytes > OLD_LINES_BYTES) break;
  }
  return since;
}
