import { merged, type Thread } from './thread.ts';
import { readConversation } from './transcript/read.ts';

/** The thread with all that its transcript holds by now: a session that was killed never reached its next stop. */
export function refreshed(thread: Thread): Thread {
  if (!thread.transcriptPath) return thread;
  return { ...thread, ...merged(thread, readConversation(thread.client, thread.transcriptPath)) };
}
