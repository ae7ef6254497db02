// A thread is what is saved of one session's conversation, to give to a later session.
import * as z from 'zod/mini';
import { CLIENT_IDS } from '../../clients/index.ts';
import { lenient } from '../../core/lenient.ts';
import {
  type Conversation,
  conversationSchema,
  MAX_MESSAGES,
  type Message,
  messageFrom,
  readConversation,
} from '../conversation.ts';

const text = lenient(z.string());
const flag = lenient(z.boolean());

export const threadSchema = z.extend(conversationSchema, {
  v: z.literal(1),
  client: z.enum(CLIENT_IDS),
  sessionId: z.string(),
  /** The folder that the session started in. */
  cwd: z.string(),
  savedAt: z.number(),
  transcriptPath: text,
  /** Instance id of the client's process, until the session ends. */
  holder: text,
  /** Instance id of the process whose session picked this thread up. */
  takenBy: text,
  /** Its name, for a supervised agent. */
  agent: text,
  /** It is a supervised agent's or a batch job's, so no session in its project picks it up. */
  isLaunched: flag,
  /** The person typed `/clear`, and wants a fresh start. */
  isCleared: flag,
});

export type Thread = z.infer<typeof threadSchema>;

export const isEmpty = ({ messages, summary }: Conversation): boolean => messages.length === 0 && !summary;

/** What was saved is kept where the fresh reading does not reach back to it. */
function merged(saved: Conversation, fresh: Conversation): Conversation {
  const freshFrom = fresh.messages[0]?.at ?? Number.POSITIVE_INFINITY;
  const isNewer = fresh.summary && (!saved.summary || fresh.summary.at > saved.summary.at);
  return {
    messages: [...saved.messages.filter(({ at }) => at < freshFrom), ...fresh.messages].slice(-MAX_MESSAGES),
    summary: isNewer ? fresh.summary : saved.summary,
  };
}

/** The thread with all that its transcript holds by now: a session that was killed never reached its next stop. */
export function refreshed(thread: Thread): Thread {
  if (!thread.transcriptPath) return thread;
  return { ...thread, ...merged(thread, readConversation(thread.client, thread.transcriptPath)) };
}

/** A client can fire its stop hook before it has written the last reply to the transcript. */
export function endingWith(messages: Message[], reply: string, at: number): Message[] {
  const message = messageFrom('assistant', reply, at);
  const last = messages.at(-1);
  // Some clients report all of a turn's replies as one text.
  if (!message || (last?.role === 'assistant' && (last.text === message.text || reply.trim().endsWith(last.text)))) {
    return messages;
  }
  return [...messages, message].slice(-MAX_MESSAGES);
}
