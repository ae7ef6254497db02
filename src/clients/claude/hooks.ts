import { availableParallelism, homedir } from 'node:os';
import { join } from 'node:path';
import { byMatcher, type ClientHooks, permissionDenial, sameNames } from '../hooks.ts';
import { type Invocation, isTerminal, readInvocation } from '../invocation.ts';

const TOOLS = { shell: 'Bash', spawn: 'Agent|Task|Workflow' };

/** For a session whose variables leave it open. An app holds its conversation in `--input-format stream-json`. */
export function isClaudeHeadless({ words, streams }: Invocation, env: NodeJS.ProcessEnv): boolean {
  if (words.some((word) => word.startsWith('--input-format'))) return false;
  if (words.some((word) => /^(-c?pc?|--print)$/.test(word))) return true;
  // Old versions, which set only the second of these, hide their arguments.
  return Boolean(env.CLAUDE_CODE_SESSION_ATTENDED && env.CLAUDE_CODE_ENTRYPOINT) && !streams().every(isTerminal);
}

export const hooks: ClientHooks = {
  settingsPath: (env) => join(env.CLAUDE_CONFIG_DIR || join(env.HOME || homedir(), '.claude'), 'settings.json'),
  events: sameNames(
    'SessionStart',
    'UserPromptSubmit',
    'PreToolUse',
    'PostToolUse',
    'PostToolUseFailure',
    'SubagentStart',
    'SubagentStop',
    'Stop',
    'PostCompact',
    'SessionEnd',
  ),
  subscriptions: [
    ...byMatcher('SessionStart', { other: '^(?!clear$)', clear: 'clear' }),
    { event: 'UserPromptSubmit' },
    ...byMatcher('PreToolUse', TOOLS),
    ...byMatcher('PostToolUse', { ...TOOLS, other: '^(?!(Bash|Agent|Task|Workflow)$)' }),
    ...byMatcher('PostToolUseFailure', TOOLS),
    { event: 'SubagentStart' },
    { event: 'SubagentStop' },
    { event: 'Stop' },
    { event: 'PostCompact' },
    { event: 'SessionEnd' },
  ],
  timeoutOf: () => 10,
  shellTools: ['Bash'],
  spawnTools: /^(Agent|Task|Workflow)$/,
  workflowWidth(tool, env) {
    if (tool !== 'Workflow') return undefined;
    // As Claude Code 2.1.358 works it out.
    const chosen = Number(env.CLAUDE_CODE_WORKFLOW_MAX_CONCURRENT_AGENTS);
    const isValid = Number.isInteger(chosen) && chosen >= 1 && chosen <= 256;
    return isValid ? chosen : Math.min(16, Math.max(2, availableParallelism() - 2));
  },
  contextEvents: [
    'SessionStart',
    'UserPromptSubmit',
    'PreToolUse',
    'PostToolUse',
    'PostToolUseFailure',
    'SubagentStart',
  ],
  sessionVariable: 'CLAUDE_CODE_SESSION_ID',
  spawnsInBackground: (input) => input.run_in_background !== false,
  isHeadless(call) {
    const session = call.sessionProcess();
    return session !== undefined && isClaudeHeadless(readInvocation(session.pid), process.env);
  },
  denial: permissionDenial,
};
