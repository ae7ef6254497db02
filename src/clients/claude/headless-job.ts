import type { HeadlessJob, JobLimits } from '../headless-job.ts';

const READING_TOOLS = ['Read', 'Grep', 'Glob'];

/** `Read, Bash(git log *)` is two rules. */
const splitRules = (rules: string): string[] => rules.match(/[^\s,(]+(\([^)]*\))?/g) ?? [];

function flagsFor({ allowedTools = READING_TOOLS, maxTurns, model }: JobLimits): string[] {
  const rules = typeof allowedTools === 'string' ? splitRules(allowedTools) : allowedTools;
  const tools = [...new Set(rules.map((rule) => rule.replace(/\(.*/s, '')))];
  const builtIn = tools.filter((tool) => !tool.startsWith('mcp__'));
  return [
    '--print',
    '--permission-mode=dontAsk',
    // An allow-list only adds to what the user's settings allow. This takes every other tool away.
    `--tools=${builtIn.join(',')}`,
    ...rules.map((rule) => `--allowedTools=${rule}`),
    // Each session would start its own copy of every configured MCP server.
    ...(builtIn.length === tools.length ? ['--strict-mcp-config'] : []),
    `--max-turns=${maxTurns}`,
    '--disable-slash-commands',
    ...(model ? [`--model=${model}`] : []),
  ];
}

export const headlessJob: HeadlessJob = {
  flagsFor,
  limitFlag: /^(--(?:allowed-?tools|tools|permission-mode|max-turns))(?:=|$)/i,
};
