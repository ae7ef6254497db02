// Gives an agent the notes that protect has left for its session.
import { takeNotes } from '../protect/notes.ts';
import type { Home } from '../store/home.ts';
import type { HookCall } from './call.ts';
import { type HookReply, takesContext } from './output.ts';
import { listenerName } from './warning/listeners.ts';

export function notesHook(call: HookCall, home: Home): HookReply {
  const { event, sessionId, agentId, now } = call;
  // Context from before a tool is lost when the tool fails, and a subagent that only now starts has run nothing.
  const isHeard = event !== 'PreToolUse' && event !== 'SubagentStart';
  if (!isHeard || !takesContext(call)) return {};
  return { context: takeNotes(home, listenerName(sessionId, agentId), call.session, now).join('\n') || undefined };
}
