import { homedir } from 'node:os';
import { join } from 'node:path';
import { byMatcher, type ClientHooks } from '../hooks.ts';
import { type Invocation, isTerminal, readInvocation } from '../invocation.ts';

const TOOLS = { shell: '^run_shell_command$', spawn: '^invoke_agent$' };

/** Short flags may be joined, as in `-yp`. */
const PROMPT_FLAG = /^(-[dsy]*p|--prompt)(=|$)/;
const INTERACTIVE_FLAG = /^(-[dsy]*i|--prompt-interactive)(=|$)/;
/** An editor holds the conversation over pipes. */
const EDITOR_FLAG = /^--(experimental-)?acp$/;

/** The signs by which Gemini itself chooses between its terminal interface and a single answer. */
export function isGeminiHeadless({ words, areWordsExact, streams }: Invocation, env: NodeJS.ProcessEnv): boolean {
  const flag = words.find((word) => [PROMPT_FLAG, INTERACTIVE_FLAG, EDITOR_FLAG].some((one) => one.test(word))) ?? '';
  if (PROMPT_FLAG.test(flag)) return true;
  if (EDITOR_FLAG.test(flag) || (flag && areWordsExact)) return false;
  const [input = '', output = ''] = streams();
  const isPipedTask = !isTerminal(input) && input !== '/dev/null';
  const isOffScreen = !isTerminal(input) || !isTerminal(output) || [env.CI, env.GITHUB_ACTIONS].includes('true');
  return isPipedTask || (isOffScreen && words.length > 0);
}

export const hooks: ClientHooks = {
  settingsPath: (env) => join(env.GEMINI_CLI_HOME || env.HOME || homedir(), '.gemini', 'settings.json'),
  events: {
    SessionStart: 'SessionStart',
    BeforeAgent: 'UserPromptSubmit',
    BeforeTool: 'PreToolUse',
    AfterTool: 'PostToolUse',
    AfterAgent: 'Stop',
    SessionEnd: 'SessionEnd',
  },
  subscriptions: [
    // Gemini compares these matchers with the source as plain text.
    { event: 'SessionStart', matcher: 'startup' },
    { event: 'SessionStart', matcher: 'resume' },
    { event: 'SessionStart', matcher: 'clear', match: 'clear' },
    { event: 'BeforeAgent' },
    ...byMatcher('BeforeTool', TOOLS),
    ...byMatcher('AfterTool', { ...TOOLS, other: '^(?!(run_shell_command|invoke_agent)$)' }),
    { event: 'AfterAgent' },
    { event: 'SessionEnd' },
  ],
  timeoutOf: () => 10_000,
  shellTools: ['run_shell_command'],
  spawnTools: /^invoke_agent$/,
  contextEvents: ['SessionStart', 'UserPromptSubmit', 'PostToolUse'],
  sessionVariable: 'GEMINI_SESSION_ID',
  spawnsInBackground: () => false,
  isHeadless(call) {
    const session = call.sessionProcess();
    return session !== undefined && isGeminiHeadless(readInvocation(session.pid), process.env);
  },
  briefSubagent(input, text) {
    // This replaces the whole input, so one that arrived in part is left alone.
    if (typeof input.prompt !== 'string' || !input.agent_name) return {};
    return {
      hookSpecificOutput: {
        hookEventName: 'BeforeTool',
        tool_input: { ...input, prompt: `${input.prompt}\n\n${text}` },
      },
    };
  },
  denial: (reason) => ({ decision: 'deny', reason }),
};
