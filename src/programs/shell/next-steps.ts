// Whether a shell's command line has more to do after a test or search, which is called a step here. If so, the step
// is not disposable: the shell would take its end for a failure or an empty result, and go on with the line.

import { COMMAND_LINE_LIMIT, fileName } from '../../process/launch.ts';
import { findProgram, HARMLESS_PROGRAMS } from '../catalogue.ts';
import { setOf } from '../options.ts';
import { MAX_WRAPPERS } from '../wrappers.ts';
import { type Command, parseLine, UNKNOWN_TEXT, withoutAssignments } from './shell-parser.ts';

/** The shell's own words that leave nothing changed once it has exited. */
const HARMLESS_SHELL_WORDS = setOf(`
  true false : test [ [[ exit return break continue wait cd pwd popd export unset set fi do done esac } for case shopt
  setopt unalias`);
/** Files that a tool wrote to be sourced for their settings. One that a person wrote, such as `.env`, may run anything. */
const SETTINGS = /(^|\/)(bin\/activate|nvm\.sh)$|shell[-_]snapshots\//;

/** A `starter`, such as `uv run` or `npm test`, may have started a test or turned into one. */
export type Step = 'test' | 'search' | 'starter';
type StepOf = (words: string[]) => Step | undefined;

const isStep = (step?: Step): boolean => step === 'test' || step === 'search';

/** Each command without its wrappers, and the commands of an `eval` or `sh -c` in its place. */
function unwrapped(command: Command, stepOf: StepOf, depth = 0): Command[] {
  const words = withoutAssignments(command.words);
  if (words[0] === 'do' && depth < MAX_WRAPPERS)
    return [{ ...command, words: ['do'] }, ...unwrapped({ ...command, words: words.slice(1) }, stepOf, depth + 1)];
  const { wraps, runtime, starter } = findProgram(fileName(words[0] ?? '')) ?? {};
  const inner = wraps && depth < MAX_WRAPPERS && !isStep(stepOf(words)) ? wraps(words.slice(1)) : [];
  if (typeof inner === 'string') {
    const commands = parseLine(inner).map((one) => ({ ...one, writes: one.writes || command.writes }));
    return commands.flatMap((one) => unwrapped(one, stepOf, depth + 1));
  }
  // In `bash test` or `npx test`, the word is a program that may do anything, and not the harmless command of that name.
  const isCommand = inner.length > 0 && (!(runtime || starter) || !!stepOf(inner));
  return isCommand ? unwrapped({ ...command, words: inner }, stepOf, depth + 1) : [{ ...command, words }];
}

const isSourcing = (name?: string): boolean => name === 'source' || name === '.';

const isHarmless = ({ words: [name = ':'], writes }: Command): boolean =>
  !writes && (HARMLESS_SHELL_WORDS.has(name) || HARMLESS_PROGRAMS.has(name) || isSourcing(name));

/** What follows a step may then stand in another file, or earlier in the line. */
const hidesSteps = ({ words: [name, ...args] }: Command): boolean =>
  isSourcing(name) ? !SETTINGS.test(args[0] ?? '') : name === 'trap' && args.includes('ERR');

/** Whether the line may do anything after its first step but print, or run more steps. */
export function hasNextSteps(line: string, stepOf: StepOf): boolean {
  // With no line the shell reads its input, and a very long one may have been cut.
  if (line === '' || Buffer.byteLength(line) > COMMAND_LINE_LIMIT / 2) return true;
  const commands = parseLine(line).flatMap((command) => unwrapped(command, stepOf));
  // An agent client may end every line by saving `pwd` in a file of its own, which is no step of the command.
  if (commands.at(-1)?.words[0] === 'pwd') commands.pop();
  if (commands.some(hidesSteps)) return true;
  const step = commands.findIndex(({ words }) => stepOf(words));
  const first = step < 0 ? commands.findIndex((command) => !isHarmless(command)) : step;
  // A search that the line does not show, as inside a here-document, may be what fills the file.
  if (step < 0 && commands[first]?.writes) return true;
  // The later stages of the step's pipeline already run, and are judged as processes. Not so one that waits for
  // the output of a substitution.
  const isRunning = ({ isPiped, words }: Command): boolean =>
    isPiped && !words.some((word) => word.includes(UNKNOWN_TEXT));
  const next = commands.findIndex((command, n) => n > first && !isRunning(command));
  // In a loop, what stands before the step comes after it too.
  const loop = commands.findIndex(({ words }) => words[0] === 'do');
  const isInLoop = loop < first && commands.slice(first).some(({ words }) => words[0] === 'done');
  const later = [...(isInLoop ? commands.slice(loop, first) : []), ...commands.slice(next)];
  const onlyLooks = ({ words, writes }: Command): boolean => !writes && isStep(stepOf(words));
  return next >= 0 && later.some((command) => !isHarmless(command) && !onlyLooks(command));
}
