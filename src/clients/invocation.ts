// How a client's process was started. Its arguments can hold secrets: compare them, and never keep or print them.
import { fileName } from '../process/launch.ts';
import { processTable } from '../process/table.ts';

export interface Invocation {
  /** What follows the program's name. */
  words: string[];
  /** macOS joins the arguments with spaces, so a word may come from inside a prompt. */
  areWordsExact: boolean;
  /** The paths of its standard input and output, or the system's word for a pipe. */
  streams(): string[];
}

/** For a process that cannot be found. It looks like a person's session, so that only its transcript can say otherwise. */
export const UNSEEN_INVOCATION: Invocation = {
  words: [],
  areWordsExact: true,
  streams: () => ['/dev/tty', '/dev/tty'],
};

const SCRIPT_OR_VERSION = /\.[cm]?js$|\/versions\/\d[^/]*$/;

/** An interpreter and its options may come before the program. */
function wordsAfter(command: string, argv: string[]): string[] {
  const place = argv.findIndex((word) => fileName(word).startsWith(command) || SCRIPT_OR_VERSION.test(word));
  return argv.slice(Math.max(place, 0) + 1);
}

/** Reads all of the line, unlike a `Launch`: a flag may follow a long prompt. Throws when the process is gone or hidden. */
export function readInvocation(pid: number, command: string, table = processTable): Invocation {
  const { argv, isExact } = table.readArguments(pid);
  return {
    words: wordsAfter(command, argv),
    areWordsExact: isExact,
    streams: () => table.readStreams(pid).slice(0, 2),
  };
}
