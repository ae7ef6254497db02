import { KiB } from '../core/units.ts';
import { isHeavyTask, TOOLS } from './heavy/tools.ts';
import { INPUT_MARK, parseCommands, withoutAssignments } from './shell/shell-parser.ts';
import { type Inner, WRAPPERS } from './shell/wrappers.ts';

/** `admitted`: heavy, but started through `mac-pressure run` or `batch`, which wait for room. */
export type Weight = 'light' | 'admitted' | 'heavy';

/** The rest of a longer command line is not looked at. */
export const MAX_COMMAND_CHARS = 256 * KiB;
const MAX_WRAPPERS = 16;
/** A command shows its weight in its first words. */
const MAX_WORDS = 200;

const ONLY_ASKS = /^(--help|-h|-help|--version|-V|--dry-run)$/;
const SCRIPT_SUFFIX = /\.(sh|bash|py|rb|[cm]?[jt]s)$/;

/** `/usr/bin/python3.12` is `python`, `vitest@3` is `vitest`, and `@openai/codex` is `codex`. */
function programName(word: string): string {
  const file = word.slice(word.lastIndexOf('/') + 1, word.lastIndexOf('/') + 101).toLowerCase();
  return file
    .replace(/@.*/, '')
    .replace(SCRIPT_SUFFIX, '')
    .replace(/-?\d[\d.]*$|(?<=^claude)-code$|(?<=^gemini)-cli$/, '');
}

function weighWords(words: string[], depth: number): Weight {
  const [program, ...args] = withoutAssignments(words).slice(0, MAX_WORDS);
  if (program === undefined || program.startsWith(INPUT_MARK)) return 'light';
  const name = programName(program);
  if (name === 'mac-pressure') return args[0] === 'run' || args[0] === 'batch' ? 'admitted' : 'light';

  const unwrap = WRAPPERS.get(name);
  if (unwrap) return weigh(unwrap(args), depth + 1);
  if (args.some((word) => ONLY_ASKS.test(word) && (word.startsWith('--') || args.length < 3))) return 'light';
  // A project's own script is known only by its name. `/usr/bin/test` and `install` are no such scripts.
  const isScript = SCRIPT_SUFFIX.test(program) || /^[^/].*\//s.test(program);
  const found = TOOLS.get(name)?.(args) ?? (isScript && isHeavyTask(name));
  if (typeof found === 'boolean') return found ? 'heavy' : 'light';
  return weigh(found, depth + 1);
}

function weigh(inner: Inner, depth: number): Weight {
  if (depth > MAX_WRAPPERS) return 'light';
  const weights = (typeof inner === 'string' ? parseCommands(inner) : [inner]).map((words) => weighWords(words, depth));
  return (['heavy', 'admitted'] as const).find((weight) => weights.includes(weight)) ?? 'light';
}

/** The weight of the heaviest command that a shell would run for this line. */
export const weighCommand = (line: string): Weight => weigh(line.slice(0, MAX_COMMAND_CHARS), 0);
