import { HOOK_TEXT_LIMIT } from '../clients/hooks.ts';
import { CLIENTS } from '../clients/index.ts';
import { clip } from '../core/safe-text.ts';
import type { HookFlags } from './flags.ts';

export interface HookReply {
  /** For the model. */
  context?: string;
  /** For the subagent that this call spawns, where the client has no event for its start. */
  briefing?: string;
  /** For the person. */
  notice?: string;
  /** Refuses the tool call, with this reason. */
  deny?: string;
  /** The call was held, so the light that it read at its start is out of date. */
  hasWaited?: boolean;
}

/** Whether the client passes `context` on to the model at this event. */
export const takesContext = ({ client, event }: Pick<HookFlags, 'client' | 'event'>): boolean =>
  CLIENTS[client].hooks.contextEvents.includes(event);

export const MAX_TEXT_CHARS = HOOK_TEXT_LIMIT - 100;

const HALF_CHARACTERS = /[\ud800-\udfff]/gu;

/**
 * Joins the handlers' replies into the one JSON object for the client, or '' for nothing. It holds only keys that the
 * client knows for this event, since one unknown key can void it all. No reply can grant a permission.
 */
export function formatOutput({ client, event, eventName }: HookFlags, payload: object, replies: HookReply[]): string {
  const { output } = CLIENTS[client].hooks;
  const [context, briefing, notice, deny] = (['context', 'briefing', 'notice', 'deny'] as const).map((field) =>
    clip(replies.flatMap((reply) => reply[field] || []).join('\n\n'), MAX_TEXT_CHARS).replace(HALF_CHARACTERS, ''),
  );

  function forTheModel(): object | undefined {
    if (deny && event === 'PreToolUse') return output.denial(deny);
    if (briefing) return output.briefing?.(briefing, payload);
    return context && takesContext({ client, event }) ? output.context(context, eventName) : undefined;
  }

  const fields = { ...forTheModel(), ...(notice && output.notice(notice)) };
  return Object.keys(fields).length > 0 ? `${JSON.stringify(fields)}\n` : '';
}
