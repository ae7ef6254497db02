// The command line of a batch's job. One that asks for limits and would get none is refused.
import which from 'which';
import { ALL_CLIENTS, CLIENTS, type ClientId } from '../../clients/index.ts';
import { setOf } from '../../programs/options.ts';
import { readCommands } from '../../programs/shell/next-steps.ts';
import type { JobEntry } from './job-schema.ts';

/**
 * A job's own command line may start any client, even one that we do not know, so every client's spelling is tried.
 * A one-letter flag counts only after that client's name, since npx and apt have a `-y` too.
 */
function hasFlag(kind: 'allowList' | 'bypass', argv: (string | undefined)[]): boolean {
  const words = argv.join(' ').split(/[\s"';|&()]+/);
  return ALL_CLIENTS.some(({ command, permissions }) => {
    const isNamedBefore = (index: number): boolean => words.slice(0, index).some((word) => word.includes(command));
    return words.some((word, at) => permissions.flags[kind]?.test(word) && (!/^-\w/.test(word) || isNamedBefore(at)));
  });
}

const RESTRICTS_NOTHING = 'an allow-list with permissions bypassed restricts nothing; drop the bypass';

const DEFAULT_CLIENT = ALL_CLIENTS.find(({ headlessJob }) => headlessJob)?.id as ClientId;

type JobCommand = { argv: string[] } | { objection: string };

const BASH_COMMANDS = setOf('[[ source pushd popd declare typeset let shopt mapfile readarray');
/** `&>`, `(( n ))`, `pipefail`, `[ a == b ]`, `{a,b}` and `[^a]`. */
const BASH_SYNTAX = /&>|(?<!\$)\(\(.*\)\)|\bpipefail\b|\[ [^\]]* == |\{[^\s{}]*(,|\.\.)[^\s{}]*\}|\[\^/;
const QUOTED = /'[^']*'|"(\\.|[^"\\])*"/gs;

const needsBash = (line: string): boolean =>
  BASH_SYNTAX.test(line.replace(QUOTED, '_')) ||
  readCommands(line).some(({ words }) => BASH_COMMANDS.has(words[0] ?? ''));

/** What is started for a job. Dash goes on past what only bash knows, as in `pushd build; rm *.c`. A Mac's `sh` is bash. */
export function withFittingShell({ argv, isLine }: { argv: string[]; isLine?: boolean }): string[] {
  const isForBash = isLine && process.platform === 'linux' && needsBash(argv.at(-1) ?? '');
  const bash = isForBash && which.sync('bash', { nothrow: true });
  return bash ? [bash, '--posix', ...argv.slice(1)] : argv;
}

function ownCommand(command: string | string[]): JobCommand {
  const argv = typeof command === 'string' ? ['/bin/sh', '-c', command] : command;
  return hasFlag('allowList', argv) && hasFlag('bypass', argv) ? { objection: RESTRICTS_NOTHING } : { argv };
}

/** The prompt goes in on standard input, where it can be taken for no flag and shows in no process list. */
function agentCommand(entry: JobEntry, defaultMaxTurns: number): JobCommand {
  const { client = DEFAULT_CLIENT, permissionMode, maxTurns = defaultMaxTurns, args = [] } = entry;
  const { title, command, headlessJob } = CLIENTS[client];
  if (!headlessJob) {
    const lack = `${title} has no flags that hold it to a tool allow-list, a turn cap and no skills`;
    return { objection: `${lack}; use client: ${DEFAULT_CLIENT}, or start it as a command with limits of your own` };
  }
  if (hasFlag('bypass', [permissionMode, ...args])) return { objection: RESTRICTS_NOTHING };
  const flag = args.map((arg) => headlessJob.limitFlag.exec(arg)?.[1]).find(Boolean);
  if (flag) return { objection: `${flag} in args would undo the job's limits; use the allowedTools and maxTurns keys` };
  return { argv: [command, ...headlessJob.flagsFor({ ...entry, maxTurns }), ...args] };
}

export const commandOf = (entry: JobEntry, defaultMaxTurns: number): JobCommand =>
  entry.command ? ownCommand(entry.command) : agentCommand(entry, defaultMaxTurns);
