// What a script does when one of its steps fails. Whatever its text does not show, it is taken to ignore.

import { fileName } from '../../process/launch.ts';
import { isHarmless, piecesOf } from './next-steps.ts';
import { type Command, KEYWORDS, parseLine, UNKNOWN_TEXT, withoutAssignments } from './shell-parser.ts';

/** It `fails` with the step, or `handles` that with work of its own, or `ignores` it and goes on as if all were well. */
export type OnFailure = 'fails' | 'handles' | 'ignores';

const TEST = /^(if|elif|while|until|!)$/;
const CLOSER = /^(\}|done|fi|esac)$/;
const ERREXIT = /^(-[a-z]*e[a-z]*|errexit)$/;

/** A command without the keywords before it. */
type Step = Command & { keywords: string[] };

function stepOf(command: Command): Step {
  const start = command.words.findIndex((word) => !KEYWORDS.includes(word));
  const keywords = command.words.slice(0, start < 0 ? undefined : start);
  return { ...command, keywords, words: command.words.slice(keywords.length) };
}

const isWork = (step: Step): boolean => !isHarmless({ ...step, words: withoutAssignments(step.words) });
const isAssignment = ({ words }: Step): boolean => words.length > 0 && withoutAssignments(words).length === 0;
const isTested = ({ keywords }: Step): boolean => keywords.some((word) => TEST.test(word));
const mentions = (step: Step | undefined, text: string): boolean => !!step?.words.some((word) => word.includes(text));
const exitsBadly = ({ words }: Step): boolean => words[0] === 'exit' && words[1] !== '0';

/** The steps that have most words in common with these arguments, or else begin with a variable. */
function findSteps(argv: string[], steps: Step[]): Step[] {
  const running = new Set(piecesOf(argv));
  const scoreOf = ({ words }: Step): number =>
    words.filter((word) => running.has(fileName(word))).length +
    (withoutAssignments(words)[0]?.includes('$') ? 0.5 : 0);
  const work = steps.filter((step) => isWork({ ...step, writes: false }));
  const best = Math.max(0.5, ...work.map(scoreOf));
  return work.filter((step) => scoreOf(step) === best);
}

/** `rest` follows an `||`. */
function afterOr(rest: Step[]): OnFailure {
  const length = rest[0]?.keywords.includes('{') ? rest.findIndex(({ words }) => words[0] === '}') : 1;
  const handler = rest.slice(0, length);
  if (handler.some(isWork)) return 'handles';
  if (handler.some(exitsBadly)) return 'fails';
  return handler.some(isAssignment) ? afterTest(rest) : 'ignores';
}

/** `rest` follows a step whose status the script has looked at. */
function afterTest(rest: Step[]): OnFailure {
  if (rest[0] && exitsBadly(rest[0]) && rest[0].keywords.length === 0) return 'fails';
  return rest.slice(0, rest.findLastIndex(exitsBadly) + 1).some(isWork) ? 'handles' : 'ignores';
}

/** What the system shows of a step. The text is not read for which brackets hold it. */
export interface RunningStep {
  argv: string[];
  /** It writes into another pipe than its shell does. */
  hasOwnPipe?: boolean;
  /** What reads that pipe fails with it. */
  isReaderFailing?: boolean;
  isInSubshell?: boolean;
  isInBackground?: boolean;
}

/** `shell` is the shell's own arguments. */
export function onFailureOf(text: string, shell: string[], running: RunningStep): OnFailure {
  const steps = parseLine(text).map(stepOf);

  function after(step: Step, seen: Omit<RunningStep, 'argv'>, inside: string[] = []): OnFailure {
    const { hasOwnPipe, isReaderFailing, isInSubshell, isInBackground } = seen;
    const place = steps.indexOf(step);
    const { inFunction } = step;
    const settings = steps.slice(0, inFunction ? undefined : place);
    const wordsOf = (name: string): string[] => settings.flatMap(({ words }) => (words[0] === name ? words : []));
    const options = [...shell.slice(1, 2), ...wordsOf('set')];
    const lastSwitch = options.findLast((word) => ERREXIT.test(word) || /^\+\w*[eo]/.test(word));

    let end = place;
    // Of a substitution, only an assignment keeps the status.
    if (mentions(steps[end + 1], UNKNOWN_TEXT) && !isAssignment(steps[++end] as Step)) return 'ignores';
    if (steps[end + 1]?.isPiped && !isReaderFailing && !options.includes('pipefail')) return 'ignores';
    while (steps[end + 1]?.isPiped) end++;
    if (hasOwnPipe && end === place) return 'ignores';
    const isPlain = !steps[end]?.joint;
    while (steps[end + 1] && (steps[end + 1]?.isPiped || steps[end]?.joint === '&&')) end++;
    const rest = steps.slice(end + 1);
    // Only a `wait` for its PID gives the status of a background step.
    const wait = steps[end]?.joint === '&' && rest.find((one) => !isAssignment(one) && one.words[0] !== 'trap');
    if (wait && wait.words[0] === 'wait' && wait.words.length === 2) return after(wait, {}, inside);
    if (isInBackground) return 'ignores';
    if (steps[end]?.joint) return steps[end]?.joint === '||' ? afterOr(rest) : 'ignores';
    if (isTested(step)) return afterTest(rest);
    if (isPlain && wordsOf('trap').includes('ERR')) return 'handles';

    const calls = steps.filter(({ words }) => inFunction && words[0] === inFunction && !inside.includes(inFunction));
    // A test of a function, block or subshell switches `set -e` off inside it.
    const mayBeTested =
      calls.some((call) => call.joint || isTested(call)) ||
      rest.some(({ joint, words }) => joint && (isInSubshell || CLOSER.test(words[0] ?? '')));
    const isStrict = ERREXIT.test(lastSwitch ?? '') && !mayBeTested;
    if (isPlain && isStrict) return 'fails';
    if (rest[0] && (mentions(rest[0], '$?') || rest[0].words.join() === 'exit')) return afterTest(rest);
    if (!inFunction)
      return rest.every(({ words, joint }) => !joint && /^(\}|fi)$/.test(words[0] ?? '')) ? 'fails' : 'ignores';
    return rest[0]?.words[0] === '}'
      ? agreed(calls.map((call) => after(call, seen, [...inside, inFunction])))
      : 'ignores';
  }

  return agreed(findSteps(running.argv, steps).map((step) => after(step, running)));
}

/** Whether the text shows work that follows this step's success, and not its failure. */
export function skipsWorkOnFailure(text: string, shell: string[], argv: string[]): boolean {
  const steps = parseLine(text).map(stepOf);
  const isFatal = onFailureOf(text, shell, { argv }) === 'fails';
  return findSteps(argv, steps).some((step) => {
    const rest = steps.slice(steps.indexOf(step) + 1);
    const isPast = (one: Step, index: number): boolean =>
      isTested(step) ? CLOSER.test(one.words[0] ?? '') : (rest[index - 1] ?? step).joint !== '&&';
    const end = isFatal ? -1 : rest.findIndex(isPast);
    return rest.slice(0, end < 0 ? undefined : end).some(isWork);
  });
}

/** What holds of a script whichever of several steps fails. */
export function agreed(all: OnFailure[]): OnFailure {
  if (all.length === 0 || all.includes('ignores')) return 'ignores';
  return all.includes('handles') ? 'handles' : 'fails';
}
