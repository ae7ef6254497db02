import type { StdioOptions } from 'node:child_process';
import { closeSync, constants, openSync, writeSync } from 'node:fs';

/** Not through `process.stderr`, which would make a pipe that the job shares non-blocking. */
export function say(text: string): void {
  try {
    writeSync(2, `mac-pressure: ${text}\n`);
  } catch {
    // A closed stream must not end the job.
  }
}

export function hasTerminal(): boolean {
  try {
    closeSync(openSync('/dev/tty', constants.O_RDONLY | constants.O_NONBLOCK));
    return true;
  } catch {
    return false;
  }
}

/** The three streams, and each descriptor that a shell's `<(…)` names in the arguments, which Node would close. */
export function inheritedStreams(argv: string[]): StdioOptions {
  const named = argv.flatMap((arg) => /\/(?:dev|proc\/self)\/fd\/(\d{1,2})$/.exec(arg)?.[1] ?? []).map(Number);
  return Array.from({ length: Math.max(2, ...named) + 1 }, (_, fd) => (fd <= 2 || named.includes(fd) ? fd : 'ignore'));
}
