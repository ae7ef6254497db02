import { closeSync, constants, openSync, readSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { KiB } from '../../model/units.ts';
import { byMatcher, type ClientAdapter, permissionDenial, sameNames } from './adapter.ts';

const TOOLS = { shell: 'Bash', spawn: 'spawn_agent' };
/** Neither `Bash` nor `spawn_agent` with its alias `Agent`. Codex's patterns have no look-ahead. */
const OTHER_TOOLS = '^([^ABs]|s[^p])';

/** The first line of a transcript names the front end that began the session. */
function beganWithExec(transcriptPath: string): boolean {
  const head = Buffer.alloc(4 * KiB);
  const fd = openSync(transcriptPath, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    return /"originator":"codex_(exec|sdk)/.test(head.toString('utf8', 0, readSync(fd, head)));
  } finally {
    closeSync(fd);
  }
}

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
  timeout: 10,
  shellTools: ['Bash'],
  spawnTools: ['spawn_agent'],
  contextEvents: ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'SubagentStart'],
  spawnsInBackground: () => true,
  isHeadless: ({ transcriptPath }) => transcriptPath !== undefined && beganWithExec(transcriptPath),
  denial: permissionDenial,
};
