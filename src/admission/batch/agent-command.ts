// The command line of a headless agent job, and the requests that would leave it unrestricted.
import { clientTitle } from '../../clients/index.ts';
import type { JobEntry } from './job-schema.ts';

const READING_TOOLS = ['Read', 'Grep', 'Glob'];
const BYPASS = /dangerously-skip-permissions|bypassPermissions|--yolo|--approval-mode[= ]yolo/;
const ALLOW_LIST = /--allowed-?tools/i;
const OUR_FLAGS = /^--(allowed-?tools|tools|permission-mode|max-turns)(=|$)/i;
const RESTRICTS_NOTHING = 'an allow-list with permissions bypassed restricts nothing; drop the bypass';

export function commandObjection(argv: string[]): string | undefined {
  const line = argv.join(' ');
  return ALLOW_LIST.test(line) && BYPASS.test(line) ? RESTRICTS_NOTHING : undefined;
}

export function agentObjection({ client = 'claude', permissionMode, args = [] }: JobEntry): string | undefined {
  if (client !== 'claude') {
    const lack = `${clientTitle(client)} has no flags that hold it to a tool allow-list, a turn cap and no skills`;
    return `${lack}; use client: claude, or start it as a command with limits of your own`;
  }
  if (BYPASS.test([permissionMode, ...args].join(' '))) return RESTRICTS_NOTHING;
  const flag = args.map((arg) => OUR_FLAGS.exec(arg)?.[1]).find(Boolean);
  return flag && `--${flag} in args would undo the job's limits; use the allowedTools and maxTurns keys`;
}

/** `Read, Bash(git log *)` is two rules. */
const splitRules = (rules: string): string[] => rules.match(/[^\s,(]+(\([^)]*\))?/g) ?? [];

/** The prompt goes in on standard input, where it can be taken for no flag and shows in no process list. */
export function agentCommand(entry: JobEntry, defaultMaxTurns: number): string[] {
  const { allowedTools = READING_TOOLS, args = [] } = entry;
  const rules = typeof allowedTools === 'string' ? splitRules(allowedTools) : allowedTools;
  const tools = [...new Set(rules.map((rule) => rule.replace(/\(.*/s, '')))];
  const builtIn = tools.filter((tool) => !tool.startsWith('mcp__'));
  return [
    'claude',
    '--print',
    '--permission-mode=dontAsk',
    // An allow-list only adds to what the user's settings allow. This takes every other tool away.
    `--tools=${builtIn.join(',')}`,
    ...rules.map((rule) => `--allowedTools=${rule}`),
    // Each session would start its own copy of every configured MCP server.
    ...(builtIn.length === tools.length ? ['--strict-mcp-config'] : []),
    `--max-turns=${entry.maxTurns ?? defaultMaxTurns}`,
    '--disable-slash-commands',
    ...(entry.model ? [`--model=${entry.model}`] : []),
    ...args,
  ];
}
