import { commonOutput, readCommonPayload } from '../common-hook-format.ts';
import { byMatcher, type ClientHooks } from '../hooks.ts';

const MATCHERS = { shell: 'Bash', spawn: 'spawn_agent' };
/** Newer models' tools have their namespace in front, as in `collaborationspawn_agent`. */
const NAMESPACED = { spawn: '.spawn_agent$' };
/** Neither `Bash` nor `spawn_agent` with its alias `Agent`. Codex's patterns have no look-ahead. */
const OTHER_TOOLS = '^([^ABs]|s[^p])';

export const hooks: ClientHooks = {
  subscriptions: [
    { event: 'SessionStart' },
    { event: 'UserPromptSubmit' },
    ...byMatcher('PreToolUse', MATCHERS),
    ...byMatcher('PostToolUse', { ...MATCHERS, other: OTHER_TOOLS }),
    { event: 'SubagentStart' },
    { event: 'SubagentStop' },
    { event: 'Stop' },
    { event: 'PostCompact' },
    { event: 'SessionEnd' },
    ...byMatcher('PreToolUse', NAMESPACED),
    ...byMatcher('PostToolUse', NAMESPACED),
  ],
  eventNames: {},
  // Codex complains at every start of a longer one for SessionEnd.
  timeoutOf: (seconds, event) => (event === 'SessionEnd' ? 3 : seconds),
  startsCommandsTogether: false,
  sessionVariable: undefined,
  mindsUnreadPayload: undefined,
  tools: { shell: /^Bash$/, spawn: /^(?!mcp__).*spawn_agent$/ },
  subagents: {
    transcriptOf: ({ transcriptPath }) => transcriptPath,
    isResultOf: (line, toolUseId) =>
      line.includes('"function_call_output"') && line.includes(`"call_id":${JSON.stringify(toolUseId)}`),
    workflowAdvice: undefined,
  },
  readPayload: (json) => ({ ...readCommonPayload(json), inBackground: true }),
  contextEvents: ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'SubagentStart'],
  output: commonOutput,
};
