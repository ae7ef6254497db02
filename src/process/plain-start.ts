// Node hides `nohup`, and a Mac never shows it. There it takes evidence that a process was started plainly, without it.
import { fileName, type Launch } from './launch.ts';

/** These put every signal back to its default as they start. */
export const resetsSignals = (executable: string): boolean => /(^|\/)(node|nodejs|bun|deno)$/.test(executable);

/** Bash and zsh put the program that they start in `_`. Dash, make and Node hand down the value that they got. */
export const START_VARIABLES = ['_', 'NODE_CHANNEL_FD'];

export const saysNohup = (line: string): boolean => /\bnohup\b/.test(line);

export const firstWordOf = ({ variables }: Pick<Launch, 'variables'>): string => fileName(variables._ ?? '');

/** Node gives this variable to a process that it forks, which does not pass it on. */
export const isForkedByNode = ({ variables }: Pick<Launch, 'variables'>): boolean => !!variables.NODE_CHANNEL_FD;

/** Whether this word is the program of these arguments, or its script. */
export function beginsWith(argv: string[], word: string): boolean {
  // npm gives itself a title, such as `npm exec jest`, in place of its arguments.
  const isNpm = /^np[mx]$/.test(word) && /^npm( |$)/.test(argv[0] ?? '');
  return isNpm || (word !== '' && argv.slice(0, 2).map(fileName).includes(word));
}

/** Whether its command began with the program itself, or its script, so that no `nohup` can have stood before that. */
export function isStartedPlainly(launch: Pick<Launch, 'argv' | 'variables'>): boolean {
  const first = firstWordOf(launch);
  return first !== 'nohup' && (isForkedByNode(launch) || beginsWith(launch.argv, first));
}
