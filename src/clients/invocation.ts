// How a client's process was started. Its arguments can hold secrets: compare them, and never keep or print them.
import { readFileSync, readlinkSync } from 'node:fs';
import { LSOF, parseLsof } from '../process/darwin/lsof.ts';
import { type RunSync, runSync } from '../process/darwin/ps.ts';

export interface Invocation {
  /** What follows the program's name. */
  words: string[];
  /** macOS joins the arguments with spaces, so a word may come from inside a prompt. */
  areWordsExact: boolean;
  /** The paths of its standard input and output, or the system's word for a pipe. */
  streams(): string[];
}

export const isTerminal = (stream: string): boolean => /^\/dev\/(pts\/|tty|console)/.test(stream);

const PROGRAM = /(^|\/)(claude|codex|gemini)[^/]*$|\.[cm]?js$|\/versions\/\d[^/]*$/;

/** An interpreter and its options may come before the program. */
const wordsOf = (argv: string[]): string[] => argv.slice(argv.findIndex((word) => PROGRAM.test(word)) + 1 || 1);

export function readMacInvocation(pid: number, run: RunSync = runSync): Invocation {
  const line = run('/bin/ps', ['-xww', '-o', 'args=', '-p', `${pid}`]);
  return {
    words: wordsOf(line.trim().split(/\s+/)),
    areWordsExact: false,
    streams: () => parseLsof(run(LSOF, ['-nPw', '-a', '-d', '0,1', '-p', `${pid}`, '-Ffn'])).map(({ n }) => n ?? ''),
  };
}

/** Throws when the process is gone or hidden. */
export function readInvocation(pid: number): Invocation {
  if (process.platform === 'darwin') return readMacInvocation(pid);
  return {
    words: wordsOf(readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0').filter(Boolean)),
    areWordsExact: true,
    streams: () => [0, 1].map((fd) => readlinkSync(`/proc/${pid}/fd/${fd}`)),
  };
}
