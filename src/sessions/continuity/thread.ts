import type { ClientId } from '../../clients/index.ts';
import { inside, withoutInjected } from './transcript/injected.ts';

export const MAX_MESSAGES = 50;
const MAX_CHARACTERS = { user: 300, assistant: 2000, summary: 20_000 };

export interface Message {
  role: 'user' | 'assistant';
  text: string;
  /** 0 when the transcript gives no time. */
  at: number;
}

export interface Conversation {
  /** Oldest first. */
  messages: Message[];
  /** From the newest compaction. */
  summary?: { text: string; at: number };
}

/** What is saved of one session. */
export interface Thread extends Conversation {
  v: 1;
  client: ClientId;
  sessionId: string;
  /** The folder that the session started in. */
  cwd: string;
  savedAt: number;
  transcriptPath?: string;
  /** Instance id of the client's process, until the session ends. */
  holder?: string;
  /** Instance id of the process whose session picked this thread up. */
  takenBy?: string;
  /** Its name, for a supervised agent. */
  agent?: string;
  /** A supervised agent's or a batch job's, which is no thread of the project's. */
  isLaunched?: boolean;
  /** The person typed `/clear`, and wants a fresh start. */
  isCleared?: boolean;
}

/** At most `limit` UTF-16 units, the ellipsis included, and never half a character. */
export function clip(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

export function messageFrom(role: Message['role'], raw: string, at: number): Message | undefined {
  const text = withoutInjected(raw);
  return text ? { role, text: clip(text, MAX_CHARACTERS[role]), at } : undefined;
}

export function summaryFrom(raw: string, at: number): Conversation['summary'] {
  // Claude Code's model writes its analysis first.
  const text = inside('summary', raw) ?? raw.trim();
  return text ? { text: clip(text, MAX_CHARACTERS.summary), at } : undefined;
}

export const isEmpty = ({ messages, summary }: Conversation): boolean => messages.length === 0 && !summary;

/** What was saved is kept where the fresh reading does not reach back to it. */
export function merged(saved: Conversation, fresh: Conversation): Conversation {
  const freshFrom = fresh.messages[0]?.at ?? Number.POSITIVE_INFINITY;
  const isNewer = fresh.summary && (!saved.summary || fresh.summary.at > saved.summary.at);
  return {
    messages: [...saved.messages.filter(({ at }) => at < freshFrom), ...fresh.messages].slice(-MAX_MESSAGES),
    summary: isNewer ? fresh.summary : saved.summary,
  };
}

/** A client can fire its stop hook before it has written the last reply to the transcript. */
export function endingWith(messages: Message[], reply: string, at: number): Message[] {
  const message = messageFrom('assistant', reply, at);
  const last = messages.at(-1);
  // Gemini reports all of a turn's replies as one text.
  if (!message || (last?.role === 'assistant' && (last.text === message.text || reply.trim().endsWith(last.text)))) {
    return messages;
  }
  return [...messages, message].slice(-MAX_MESSAGES);
}
