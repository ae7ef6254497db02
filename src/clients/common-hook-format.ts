// The format of hook payloads and replies that Claude Code began, and that other clients follow in whole or in part.

import * as z from 'zod/mini';
import { lenient } from '../core/lenient.ts';
import type { HookOutput, HookPayload } from './hooks.ts';

export const textField = lenient(z.string().check(z.minLength(1)));

const commonPayload = z.object({
  session_id: textField,
  cwd: textField,
  transcript_path: textField,
  agent_id: textField,
  tool_name: textField,
  tool_use_id: textField,
  tool_input: lenient(z.object({ command: textField })),
  source: textField,
  reason: textField,
  last_assistant_message: textField,
});

export function readCommonPayload(json: object): HookPayload {
  const fields = commonPayload.parse(json);
  return {
    sessionId: fields.session_id,
    cwd: fields.cwd,
    transcriptPath: fields.transcript_path,
    agentId: fields.agent_id,
    toolName: fields.tool_name,
    toolUseId: fields.tool_use_id,
    command: fields.tool_input?.command,
    source: fields.source,
    reason: fields.reason,
    lastAssistantMessage: fields.last_assistant_message,
  };
}

export const commonOutput: HookOutput = {
  context: (text, eventName) => ({ hookSpecificOutput: { hookEventName: eventName, additionalContext: text } }),
  notice: (text) => ({ systemMessage: text }),
  denial: (reason) => ({
    hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: reason },
  }),
  briefing: undefined,
};
