import type { HookReply } from '../clients/hook-call.ts';
import { CLIENTS } from '../clients/index.ts';
import type { HookFlags } from './flags.ts';
import { asRecord, type Payload } from './payload.ts';

/** Claude Code and Codex pass no more than 10,000 whole. */
export const MAX_TEXT_CHARS = 9900;

/**
 * The one JSON object for the client, or '' for nothing. It holds only keys that the client knows for this event,
 * since Codex drops the whole output for one that it does not. No reply can grant a permission.
 */
export function formatOutput({ client, event, eventName }: HookFlags, payload: Payload, replies: HookReply[]): string {
  const adapter = CLIENTS[client].hooks;
  const [context, briefing, notice, deny] = (['context', 'briefing', 'notice', 'deny'] as const).map((field) =>
    replies
      .flatMap((reply) => reply[field] || [])
      .join('\n\n')
      .slice(0, MAX_TEXT_CHARS)
      .replace(/\p{Cs}/gu, ''),
  );

  function forTheModel(): Record<string, unknown> | undefined {
    if (deny && event === 'PreToolUse') return adapter.denial(deny);
    if (briefing) return adapter.briefSubagent?.(asRecord(payload.tool_input), briefing);
    if (!context || !adapter.contextEvents.includes(event)) return undefined;
    return { hookSpecificOutput: { hookEventName: eventName, additionalContext: context } };
  }

  const output = { ...forTheModel(), ...(notice && { systemMessage: notice }) };
  return Object.keys(output).length > 0 ? `${JSON.stringify(output)}\n` : '';
}
