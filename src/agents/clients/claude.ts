import { homedir } from 'node:os';
import { join } from 'node:path';
import { byMatcher, type ClientAdapter, permissionDenial, sameNames } from './adapter.ts';

const TOOLS = { shell: 'Bash', spawn: 'Agent|Task' };

export const claude: ClientAdapter = {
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
    ...byMatcher('PostToolUse', { ...TOOLS, other: '^(?!(Bash|Agent|Task)$)' }),
    ...byMatcher('PostToolUseFailure', TOOLS),
    { event: 'SubagentStart' },
    { event: 'SubagentStop' },
    { event: 'Stop' },
    { event: 'PostCompact' },
    { event: 'SessionEnd' },
  ],
  timeoutOf: () => 10,
  shellTools: ['Bash'],
  spawnTools: ['Agent', 'Task'],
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
  denial: permissionDenial,
};
