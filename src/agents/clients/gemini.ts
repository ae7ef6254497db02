import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { byMatcher, type ClientAdapter } from './adapter.ts';

const TOOLS = { shell: '^run_shell_command$', spawn: '^invoke_agent$' };

function argumentsOf(pid: number): string[] {
  if (process.platform === 'linux') return readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0');
  return spawnSync('/bin/ps', ['-ww', '-o', 'args=', '-p', `${pid}`], { encoding: 'utf8', timeout: 2000 }).stdout.split(
    /\s/,
  );
}

export const gemini: ClientAdapter = {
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
  spawnTools: ['invoke_agent'],
  contextEvents: ['SessionStart', 'UserPromptSubmit', 'PostToolUse'],
  sessionVariable: 'GEMINI_SESSION_ID',
  spawnsInBackground: () => false,
  isHeadless(call) {
    const session = call.sessionProcess();
    return session !== undefined && argumentsOf(session.pid).some((word) => /^(-p|--prompt)(=|$)/.test(word));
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
