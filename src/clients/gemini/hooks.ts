import * as z from 'zod/mini';
import { commonOutput, readCommonPayload, textField } from '../common-hook-format.ts';
import { byMatcher, type ClientHooks, toolsNamed } from '../hooks.ts';

const NAMES = { shell: 'run_shell_command', spawn: 'invoke_agent' };
const MATCHERS = { shell: `^${NAMES.shell}$`, spawn: `^${NAMES.spawn}$` };
const { tools, other } = toolsNamed(NAMES);

const ownFields = z.lazy(() => z.object({ prompt_response: textField }));
const wholeSpawn = z.lazy(() =>
  z.object({
    tool_input: z.looseObject({ agent_name: z.string().check(z.minLength(1)), prompt: z.string() }),
  }),
);

/** The output replaces the tool's whole input, so an input that arrived only in part is left alone. */
function briefing(text: string, payload: object): object {
  const input = wholeSpawn.safeParse(payload).data?.tool_input;
  if (!input) return {};
  const briefed = { ...input, prompt: `${input.prompt}\n\n${text}` };
  return { hookSpecificOutput: { hookEventName: 'BeforeTool', tool_input: briefed } };
}

export const hooks: ClientHooks = {
  subscriptions: [
    // Gemini compares these matchers with the source as plain text.
    { event: 'SessionStart', matcher: 'startup' },
    { event: 'SessionStart', matcher: 'resume' },
    { event: 'SessionStart', matcher: 'clear', match: 'clear' },
    { event: 'UserPromptSubmit' },
    ...byMatcher('PreToolUse', MATCHERS),
    ...byMatcher('PostToolUse', { ...MATCHERS, other }),
    { event: 'Stop' },
    { event: 'SessionEnd' },
  ],
  eventNames: {
    UserPromptSubmit: 'BeforeAgent',
    PreToolUse: 'BeforeTool',
    PostToolUse: 'AfterTool',
    Stop: 'AfterAgent',
  },
  timeoutOf: (seconds) => seconds * 1000,
  startsCommandsTogether: true,
  sessionVariable: 'GEMINI_SESSION_ID',
  mindsUnreadPayload: undefined,
  tools,
  subagents: {
    transcriptOf: ({ transcriptPath }) => transcriptPath,
    isResultOf: undefined,
    workflowAdvice: undefined,
  },
  readPayload: (json) => ({
    ...readCommonPayload(json),
    inBackground: false,
    lastAssistantMessage: ownFields.parse(json).prompt_response,
  }),
  contextEvents: ['SessionStart', 'UserPromptSubmit', 'PostToolUse'],
  output: { ...commonOutput, denial: (reason) => ({ decision: 'deny', reason }), briefing },
};
