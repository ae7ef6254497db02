import { join } from 'node:path';
import * as z from 'zod/mini';
import { readJson } from '../../store/files.ts';
import { type ClientPermissions, type CommandAccess, END_COMMAND, type SessionStart } from '../permissions.ts';

const BYPASS_FLAG = /^(--dangerously-skip-permissions|(--permission-mode=)?bypassPermissions)$/;
const ALLOW_FLAG = /^--allowed-?tools(=|$)/i;
const WHOLE_SHELL = /(^|[,=\s])Bash(\(\*\))?($|[,\s])/;

const withSandbox = z.lazy(() => z.object({ sandbox: z.object({ enabled: z.boolean() }) }));

/** The flag takes every word up to the next flag, and may be repeated. */
function allowsWholeShell(words: string[]): boolean {
  let flag = '';
  return words.some((word) => {
    if (word.startsWith('-')) flag = word;
    return ALLOW_FLAG.test(flag) && WHOLE_SHELL.test(word);
  });
}

function accessOf({ mode, words }: SessionStart): CommandAccess {
  // A person can change the mode in a session, so the flag counts only for a payload that names none.
  const bypasses = mode ? mode === 'bypassPermissions' : words().some((word) => BYPASS_FLAG.test(word));
  if (bypasses || allowsWholeShell(words())) return 'any';
  return mode === 'dontAsk' ? 'listed' : 'asked';
}

/** The first file that says so decides. */
function isSandboxed({ folder, env }: SessionStart): boolean {
  const project = env.CLAUDE_PROJECT_DIR;
  const ofProject = project
    ? ['settings.local.json', 'settings.json'].map((name) => join(project, '.claude', name))
    : [];
  const settings = [...ofProject, join(folder, 'settings.json')].map((path) => readJson(path, withSandbox));
  return settings.find(Boolean)?.sandbox.enabled ?? false;
}

export const permissions: ClientPermissions = {
  flags: { allowList: ALLOW_FLAG, bypass: BYPASS_FLAG },
  accessOf,
  isSandboxed,
  listedRules: [
    { list: ['permissions', 'allow'], rule: `Bash(${END_COMMAND} *)` },
    { list: ['sandbox', 'excludedCommands'], rule: `${END_COMMAND} *` },
  ],
  ruleFile: undefined,
};
