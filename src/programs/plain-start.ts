// Node hides `nohup`, and a Mac never shows it. There it takes evidence that a process was started plainly, without it.
import { shortHash } from '../core/hash.ts';
import { fileName, type Launch } from '../process/launch.ts';
import { findProgram, isWrapper } from './catalogue.ts';

/** Bash and zsh put the program that they start in `_`. Dash, make and Node hand down the value that they got. */
export const START_VARIABLES = ['_', 'NODE_CHANNEL_FD'];

export const saysNohup = (line: string): boolean => /\bnohup\b/.test(line);

export const firstWordOf = ({ variables }: Pick<Launch, 'variables'>): string => fileName(variables._ ?? '');

/** Node gives this variable to a process that it forks, which does not pass it on. */
export const isForkedByNode = ({ variables }: Pick<Launch, 'variables'>): boolean => !!variables.NODE_CHANNEL_FD;

/** Whether this word is the program of these arguments, or its script. */
function beginsWith(argv: string[], word: string): boolean {
  // npm gives itself a title, such as `npm exec jest`, in place of its arguments.
  const isNpm = /^np[mx]$/.test(word) && /^npm( |$)/.test(argv[0] ?? '');
  return isNpm || (word !== '' && argv.slice(0, 2).map(fileName).includes(word));
}

function runsTestsDirectly(name: string): boolean {
  const { kind, starter } = findProgram(name) ?? {};
  return kind === 'test' || !!starter;
}

/** The first word of a package script that is one command, begun with a test tool or the like: no room for `nohup`. */
function plainStartOf(script: string): string | undefined {
  const first = fileName(script.split(/[\s"']+/).find((word) => word !== '' && !word.includes('=')) ?? '');
  return runsTestsDirectly(first) && !/[;&|\n]/.test(script) && !saysNohup(script) ? first : undefined;
}

interface StartMarks {
  /** Its command began with the program itself, so that no `nohup` can have stood before that. */
  isPlain?: true;
  /** Its command began with a wrapper, such as `env` or `nohup`. */
  isWrapped?: true;
  /** A hash of the package script that it runs below, unless that only starts this program. */
  doubtfulScript?: string;
}

/**
 * `_` and a package script are handed down through dash and `nohup`, so they speak only for the program that they name.
 * `isOwnWord`: there is other evidence that a shell wrote its `_` for it.
 */
export function startMarksOf(
  launch: Pick<Launch, 'argv' | 'variables'>,
  { tool, isOwnWord }: { tool?: string; isOwnWord?: boolean },
): StartMarks {
  const first = firstWordOf(launch);
  const isDirect = runsTestsDirectly(first);
  const isWrapped = (!isDirect && isWrapper(first)) || undefined;
  if (isForkedByNode(launch)) return { isPlain: first !== 'nohup' || undefined, isWrapped };
  const namesIt = (word: string | undefined): boolean =>
    // `node` is as much the name of any script that may have started it.
    !!word &&
    (isOwnWord || findProgram(word)?.runtime !== 'javascript') &&
    (word === tool || beginsWith(launch.argv, word));
  const script = launch.variables.npm_lifecycle_script;
  const isOwnScript = !!script && namesIt(plainStartOf(script));
  return {
    isPlain: namesIt(first) || (isDirect && isOwnScript) || undefined,
    isWrapped,
    doubtfulScript: script && !isOwnScript ? shortHash(script) : undefined,
  };
}
