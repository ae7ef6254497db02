// A shell takes a test or search that was ended for one that failed or found nothing, and goes on with its line.
import { fileName } from '../launch.ts';
import { setOf } from './options.ts';
import { type Command, parseLine, withoutAssignments } from './shell-parser.ts';
import { WRAPPERS } from './wrappers.ts';

/** These change nothing, unless their output is sent to a file. */
const HARMLESS = setOf(`
  true false : test [ [[ exit return break continue wait sleep cd popd export unset set fi done esac } for case
  echo printf date ls cat head tail wc cut tr`);
const MAX_WRAPPERS = 8;

type IsStep = (words: string[]) => boolean;

/** Each command without its wrappers, and the commands of an `eval` or `sh -c` in its place. */
function unwrapped(command: Command, isStep: IsStep, depth = 0): Command[] {
  const words = withoutAssignments(command.words);
  const unwrap = WRAPPERS.get(fileName(words[0] ?? ''));
  const inner = unwrap && depth < MAX_WRAPPERS && !isStep(words) ? unwrap(words.slice(1)) : [];
  if (typeof inner === 'string') return parseLine(inner).flatMap((one) => unwrapped(one, isStep, depth + 1));
  return inner.length > 0 ? unwrapped({ ...command, words: inner }, isStep, depth + 1) : [{ ...command, words }];
}

/** Claude Code ends every line by saving `pwd` in a file of its own. */
const isHarmless = ({ words: [name = ':'], overwrites }: Command): boolean =>
  name === 'pwd' || (HARMLESS.has(name) && !overwrites);

/** Whether the line would do anything after its first step but print, or run more steps. `isStep`: a test or a search. */
export function hasNextSteps(line: string, isStep: IsStep): boolean {
  const commands = parseLine(line).flatMap((command) => unwrapped(command, isStep));
  const step = commands.findIndex(({ words }) => isStep(words));
  const first = step < 0 ? commands.findIndex((command) => !isHarmless(command)) : step;
  // The later stages of the step's pipeline already run, and are judged as processes.
  const next = commands.findIndex((command, n) => n > first && !command.isPiped);
  return next >= 0 && commands.slice(next).some((command) => !isHarmless(command) && !isStep(command.words));
}
