import { commonOutput, readCommonPayload } from '../common-hook-format.ts';
import { byMatcher, type ClientHooks, sameNames } from '../hooks.ts';

const TOOLS = { shell: 'Bash', spawn: 'spawn_agent' };
/** Newer models' tools have their namespace in front, as in `collaborationspawn_agent`. */
const NAMESPACED = { spawn: '.spawn_agent$' };
/** Neither `Bash` nor `spawn_agent` with its alias `Agent`. Codex's patterns have no look-ahead. */
const OTHER_TOOLS = '^([^ABs]|s[^p])';

export const hooks: ClientHooks = {
  events: sameNames(
    'SessionStart',
    'UserPromptSubmit',
    'PreToolUse',
    'PostToolUse',
    'SubagentStart',
    'SubagentStop',
    'Stop',
    'PostCompact',
    'SessionEnd',
  ),
  subscriptions: [
    { event: 'SessionStart' },
    { event: 'UserPromptSubmit' },
    ...byMatcher('PreToolUse', TOOLS),
    ...byMatcher('PostToolUse', { ...TOOLS, other: OTHER_TOOLS }),
    { event: 'SubagentStart' },
    { event: 'SubagentStop' },
    { event: 'Stop' },
    { event: 'PostCompact' },
    { event: 'SessionEnd' },
    ...byMatcher('PreToolUse', NAMESPACED),
    ...byMatcher('PostToolUse', NAMESPACED),
  ],
  // Codex complains at every start of a longer one for SessionEnd.
  timeoutOf: (event) => (event === 'SessionEnd' ? 3 : 10),
  sessionVariable: undefined,
  alwaysNamesSession: false,
  mindsUnreadPayload: undefined,
  shellTools: ['Bash'],
  subagents: {
    tools: /^(?!mcp__).*spawn_agent$/,
    areReported: true,
    transcriptOf: ({ transcriptPath }) => transcriptPath,
    isResultOf: (line, toolUseId) =>
      line.includes('"function_call_output"') && line.includes(`"call_id":${JSON.stringify(toolUseId)}`),
    workflowAdvice: undefined,
  },
  readPayload: (json) => ({ ...readCommonPayload(json), inBackground: true }),
  contextEvents: ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'SubagentStart'],
  output: commonOutput,
};
