// Whether a shell's command line has more to do after one of its steps. If so, ending that step does not end the matter:
// the shell would take its end for a failure or an empty result, and go on with the line.

import { onlyAnswers } from '../../core/kinds.ts';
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

/** Each command without its wrappers, and the commands of an `eval` or `sh -c` in its place. */
function unwrapped(command: Command, stepOf: StepOf, depth = 0): Command[] {
  const words = withoutAssignments(command.words);
  if (words[0] === 'do' && depth < MAX_WRAPPERS)
    return [{ ...command, words: ['do'] }, ...unwrapped({ ...command, words: words.slice(1) }, stepOf, depth + 1)];
  const { wraps, runtime, starter } = findProgram(fileName(words[0] ?? '')) ?? {};
  const inner = wraps && depth < MAX_WRAPPERS && !onlyAnswers(stepOf(words)) ? wraps(words.slice(1)) : [];
  if (typeof inner === 'string') {
    const commands = parseLine(inner).map((one) => ({ ...command, ...one, writes: one.writes || command.writes }));
    return commands.flatMap((one) => unwrapped(one, stepOf, depth + 1));
  }
  // In `bash test` or `npx test`, the word is a program that may do anything, and not the harmless command of that name.
  const isCommand = inner.length > 0 && (!(runtime || starter) || !!stepOf(inner));
  return isCommand ? unwrapped({ ...command, words: inner }, stepOf, depth + 1) : [{ ...command, words }];
}

const isSourcing = (name?: string): boolean => name === 'source' || name === '.';

export const isHarmless = ({ words: [name = ':'], writes }: Command): boolean =>
  !writes && (HARMLESS_SHELL_WORDS.has(name) || HARMLESS_PROGRAMS.has(name) || isSourcing(name));

/** Anything but what is harmless, notes a background job's PID or sets a trap. */
export function isNextStep(command: Command): boolean {
  const words = withoutAssignments(command.words);
  return !isHarmless({ ...command, words }) && words.join(' ') !== 'echo $!' && words[0] !== 'trap';
}

/** What follows a step may then stand in another file, or earlier in the line. */
const hidesSteps = ({ words: [name, ...args] }: Command): boolean =>
  isSourcing(name) ? !SETTINGS.test(args[0] ?? '') : name === 'trap' && args.includes('ERR');

export const readCommands = (line: string, stepOf: StepOf = () => undefined): Command[] =>
  parseLine(line).flatMap((command) => unwrapped(command, stepOf));

/** With no line the shell reads its input, and a very long one may have been cut. */
export const showsAllSteps = (line: string, commands: Command[]): boolean =>
  line !== '' && Buffer.byteLength(line) <= COMMAND_LINE_LIMIT / 2 && !commands.some(hidesSteps);

/** The commands of a line, unless it may have others that it does not show. */
function commandsOf(line: string, stepOf?: StepOf): Command[] | undefined {
  const commands = readCommands(line, stepOf);
  // An agent client may end every line by saving `pwd` in a file of its own, which is no step of the command.
  if (commands.at(-1)?.words[0] === 'pwd') commands.pop();
  return showsAllSteps(line, commands) ? commands : undefined;
}

/** A later stage of a pipeline has started with the first. Not so one that waits for the output of a substitution. */
const isRunningStage = ({ isPiped, words }: Command): boolean =>
  isPiped && !words.some((word) => word.includes(UNKNOWN_TEXT));

/** Those that may start after the pipeline of the one at `index`. A loop comes round to its condition and to that one again. */
function commandsAfter(commands: Command[], index: number): Command[] {
  const next = commands.findIndex((command, n) => n > index && !isRunningStage(command));
  if (next < 0) return [];
  const loop = commands.findIndex(({ words }) => words[0] === 'do');
  const isInBody = loop < index && commands.slice(index).some(({ words }) => words[0] === 'done');
  const from = isInBody ? Math.max(0, loop - 1) : index;
  const isInLoop = isInBody || commands[next]?.words[0] === 'do';
  return [...(isInLoop ? commands.slice(from, index + 1) : []), ...commands.slice(next)];
}

/** Whether the line may do anything after its first test or search but print, or run more of those. */
export function hasNextSteps(line: string, stepOf: StepOf): boolean {
  const commands = commandsOf(line, stepOf);
  if (!commands) return true;
  const step = commands.findIndex(({ words }) => stepOf(words));
  const first = step < 0 ? commands.findIndex((command) => !isHarmless(command)) : step;
  // A search that the line does not show, as inside a here-document, may be what fills the file.
  if (step < 0 && commands[first]?.writes) return true;
  const onlyLooks = ({ words, writes }: Command): boolean => !writes && onlyAnswers(stepOf(words));
  // A later stage of the step's own pipeline would take a part of its input for the whole.
  const readers = step < 0 ? [] : commands.slice(step + 1).filter(({ words: [name] }) => name !== 'tee');
  return [...commandsAfter(commands, first), ...readers].some((command) => !isHarmless(command) && !onlyLooks(command));
}

/** The form in which a step's text is compared with a process's arguments. */
export const piecesOf = (words: string[]): string[] => words.flatMap((word) => word.split(/\s+/)).map(fileName);

/** Its words that no shell expands. */
const literalsOf = ({ words }: Command): string[] => words.filter((word) => !/[$*?~{[]/.test(word));

/** Whether a command may be what has these arguments. */
function mayRunAs(command: Command, argv: string[]): boolean {
  const running = new Set(piecesOf(argv));
  return piecesOf(literalsOf(command)).every((piece) => running.has(piece));
}

/** The command that a step is known to be: the first that it may be, if the name of every file in that fits too. */
function commandOf(argv: string[], commands: Command[]): Command | undefined {
  const command = commands.find((one) => isNextStep(one) && mayRunAs(one, argv));
  const words = command?.words.map(fileName) ?? [];
  return command && !words[0]?.includes('$') && mayRunAs({ ...command, words }, argv) ? command : undefined;
}

/**
 * Whether a line or script has anything more to start after the step with the arguments `ended`, however that ends: a
 * kill's TERM may be answered with 0. A job's stop makes its step fail, and so can ask `onFailureOf` which branch is taken.
 * `beside` has the arguments of the shell's other steps that are running already.
 */
export function hasStepsAfter(text: string, ended: string[], beside: string[][]): boolean {
  const commands = commandsOf(text);
  if (!commands) return true;
  const running = new Set<Command | undefined>();
  for (const argv of beside)
    running.add(
      commandOf(
        argv,
        commands.filter((one) => !running.has(one)),
      ),
    );
  const isYetToRun = (command: Command): boolean => isNextStep(command) && !running.has(command);
  const matches = commands.filter((command) => isNextStep(command) && mayRunAs(command, ended));
  // A command such as `"$@"` fits any process, and so says nothing about which step this is.
  const candidates = matches.some((one) => literalsOf(one).length > 0)
    ? matches
    : commands.filter(isNextStep).slice(0, 1);
  return candidates.some((command) => commandsAfter(commands, commands.indexOf(command)).some(isYetToRun));
}

/** Whether it may wait for its background jobs. */
export const mayWaitForJobs = (text: string): boolean =>
  commandsOf(text)?.some(({ words: [name] }) => name === 'wait') ?? true;

/** A loop that sleeps may be watching a background job, in more ways than can be listed. */
export function mayPoll(text: string): boolean {
  const names = readCommands(text).map(({ words: [name] }) => name);
  return names.includes('done') && names.includes('sleep');
}

const ENDLESS_LOOP = /\b(while\s+(:|true)\s*[;\n]|for\s*\(\([\s;]*\)\))/;
const LOOP_MAY_END = /\b(break|until|while(?!\s+(:|true)\s*[;\n])|(exit|return)\b.*\bdone)\b/s;

/** Whether what keeps a shell busy may end, and more be done then. Short of an endless loop, it may be computing. */
export function goesOnAfterLoop(text: string): boolean {
  if (ENDLESS_LOOP.test(text) && !LOOP_MAY_END.test(text)) return false;
  return commandsOf(text)?.some(isNextStep) ?? true;
}

const BRANCHES = /\b(if|case|until|while(?!\s+(:|true|sleep [\d.]+)\s*[;\n]))\b|\bfor\s*\(\(|&&|\|\|/;
const HIDES_BRANCHES = /\(\s*\)|\bfunction\b|\bset -\w*[eo]/;

/** Whether it has a loop whose course may depend on what it finds. One that only logs, round after round, has none. */
export function hasLoopThatReacts(text: string): boolean {
  const [loops] = /\b(while|until|for)\b.*\bdone\b/s.exec(text) ?? [];
  return !!loops && (BRANCHES.test(loops) || HIDES_BRANCHES.test(text));
}

const LOOKS = /^(pgrep|pidof|ps|grep|kill -(s )?0)( |$)/;

/** Whether all that it does is look at processes, sleep and print. */
export function onlyWatches(text: string): boolean {
  const looks = ({ words, writes }: Command): boolean => !writes && LOOKS.test(words.join(' '));
  return commandsOf(text)?.every((command) => isHarmless(command) || looks(command)) ?? false;
}
