import { homedir } from 'node:os';
import { join } from 'node:path';
import { KiB } from '../../core/units.ts';
import { tryReadStart } from '../../store/files.ts';
import { commonOutput, readCommonPayload } from '../common-hook-format.ts';
import { byMatcher, type ClientHooks, sameNames } from '../hooks.ts';
import { readInvocation } from '../invocation.ts';

const TOOLS = { shell: 'Bash', spawn: 'spawn_agent' };
/** Newer models' tools have their namespace in front, as in `collaborationspawn_agent`. */
const NAMESPACED = { spawn: '.spawn_agent$' };
/** Neither `Bash` nor `spawn_agent` with its alias `Agent`. Codex's patterns have no look-ahead. */
const OTHER_TOOLS = '^([^ABs]|s[^p])';

const TAKES_VALUE =
  /^(-[acimpsC]|--(config|enable|disable|remote|remote-auth-token-env|env|image|model|local-provider|profile|sandbox|cd|add-dir|ask-for-approval))$/;

const subcommandOf = (words: string[]): string | undefined =>
  words.find((word, index) => !word.startsWith('-') && !TAKES_VALUE.test(words[index - 1] ?? ''));

/**
 * The command comes first: an ephemeral run has no transcript, and a resumed thread keeps the header of the front end
 * that began it. Of that header, `originator` can be inherited from the app that started Codex, and `source` cannot.
 */
export function isCodexHeadless(words: string[], transcriptStart: string | undefined): boolean {
  const subcommand = subcommandOf(words) ?? '';
  if (['exec', 'e', 'mcp-server'].includes(subcommand) || words.includes('--ephemeral')) return true;
  if (['resume', 'fork'].includes(subcommand)) return false;
  // On macOS this word may as well begin a person's prompt.
  if (subcommand === 'review') return !transcriptStart?.includes('"source":"cli"');
  return /"source":"exec"|"originator":"codex_(exec|\w*sdk)/.test(transcriptStart ?? '');
}

export const hooks: ClientHooks = {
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
  isHeadless({ transcriptPath, sessionProcess }) {
    const session = sessionProcess();
    const words = session ? readInvocation(session.pid).words : [];
    return isCodexHeadless(words, transcriptPath && tryReadStart(transcriptPath, 4 * KiB));
  },
  output: commonOutput,
};
