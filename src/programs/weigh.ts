// Whether a shell command line is heavy, judged before it runs.

import { KiB } from '../core/units.ts';
import { findProgram, withoutVersion } from './catalogue.ts';
import { agent } from './heavy-rules.ts';
import { bareName } from './program.ts';
import { INPUT_MARK, parseCommands, withoutAssignments } from './shell/shell-parser.ts';
import { isHeavyTask } from './verbs.ts';
import type { InnerCommand } from './wrappers.ts';
import { MAX_WRAPPERS } from './wrappers.ts';

/** `admitted`: heavy, but started through `mac-pressure run` or `batch`, which wait for room. */
export type Weight = 'light' | 'admitted' | 'heavy';

/** The rest of a longer command line is not looked at. */
export const MAX_COMMAND_CHARS = 256 * KiB;
/** A command shows its weight in its first words. */
const MAX_WORDS = 200;
const MAX_NAME_CHARS = 100;

const ONLY_ASKS = /^(--help|-h|-help|--version|-V|--dry-run)$/;
const SCRIPT_SUFFIX = /\.(sh|bash|py|rb|[cm]?[jt]s)$/;

/**
 * As it may be typed: `vitest@3`, `@biomejs/biome` or `manage.py`. A wrong weight only delays a command. A process's kind
 * can end it, and so goes by the stricter `programOf`, for which a project's `jest.js` names nothing.
 */
const looseNameOf = (word: string): string =>
  bareName(word).slice(0, MAX_NAME_CHARS).replace(/@.*/, '').replace(SCRIPT_SUFFIX, '');

function weighWords(words: string[], agents: string[], depth: number): Weight {
  const [program, ...args] = withoutAssignments(words).slice(0, MAX_WORDS);
  if (program === undefined || program.startsWith(INPUT_MARK)) return 'light';
  const name = looseNameOf(program);
  if (name === 'mac-pressure') return args[0] === 'run' || args[0] === 'batch' ? 'admitted' : 'light';

  // A Mac finds a program in any case.
  const { wraps, heavy } = findProgram(name) ?? findProgram(name.toLowerCase()) ?? {};
  if (wraps) return weigh(wraps(args), agents, depth + 1);
  if (args.some((word) => ONLY_ASKS.test(word) && (word.startsWith('--') || args.length < 3))) return 'light';
  // A project's own script is known only by its name. `/usr/bin/test` and `install` are no such scripts.
  const isScript = SCRIPT_SUFFIX.test(program) || /^[^/].*\//s.test(program);
  const plainName = withoutVersion(name.toLowerCase());
  const found = (agents.includes(plainName) ? agent : heavy)?.(args) ?? (isScript && isHeavyTask(plainName));
  if (typeof found === 'boolean') return found ? 'heavy' : 'light';
  return weigh(found, agents, depth + 1);
}

function weigh(inner: InnerCommand, agents: string[], depth: number): Weight {
  if (depth > MAX_WRAPPERS) return 'light';
  const weights = (typeof inner === 'string' ? parseCommands(inner) : [inner]).map((words) =>
    weighWords(words, agents, depth),
  );
  return (['heavy', 'admitted'] as const).find((weight) => weights.includes(weight)) ?? 'light';
}

/** The weight of the heaviest command that a shell would run for this line. `agents` name the agent clients' programs. */
export const weighLine = (line: string, agents: string[]): Weight => weigh(line.slice(0, MAX_COMMAND_CHARS), agents, 0);
