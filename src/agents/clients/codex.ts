import { homedir } from 'node:os';
import { join } from 'node:path';
import { tryReadStart } from '../../host/read-start.ts';
import { KiB } from '../../model/units.ts';
import { byMatcher, type ClientAdapter, permissionDenial, sameNames } from './adapter.ts';

const TOOLS = { shell: 'Bash', spawn: 'spawn_agent' };
/** Neither `Bash` nor `spawn_agent` with its alias `Agent`. Codex's patterns have no look-ahead. */
const OTHER_TOOLS = '^([^ABs]|s[^p])';

/** The first line of a transcript names the front end that began the session. */
const beganWithExec = (transcriptPath: string): boolean =>
  /"originator":"codex_(exec|sdk)/.test(tryReadStart(transcriptPath, 4 * KiB) ?? '');

export const codex: ClientAdapter = {
  settingsPath: (env) => join(env.CODEX_HOME || join(env.HOME || homedir(), '.codex'), 'hooks.json'),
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
  ],
  // Codex complains at every start of a longer one for SessionEnd.
  timeoutOf: (event) => (event === 'SessionEnd' ? 3 : 10),
  shellTools: ['Bash'],
  spawnTools: ['spawn_agent'],
  contextEvents: ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'SubagentStart'],
  spawnsInBackground: () => true,
  isHeadless: ({ transcriptPath }) => transcriptPath !== undefined && beganWithExec(transcriptPath),
  denial: permissionDenial,
};
