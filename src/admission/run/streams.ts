import { closeSync, constants, openSync, write } from 'node:fs';

/**
 * The caller's standard error. As it exits, Node puts the terminal behind descriptors 0 to 2 back as it found it, which
 * would undo what the command, or a pager beside it, has set since.
 */
export const CALLER_STDERR = 3;
const SAY_WAIT_MS = 100;

/** A stream that is closed, or that nobody reads, must not keep us from the job. */
export function say(text: string): Promise<void> {
  return new Promise((resolve) => {
    setTimeout(resolve, SAY_WAIT_MS).unref();
    write(CALLER_STDERR, `mac-pressure: ${text}\n`, () => resolve());
  });
}

export function hasTerminal(): boolean {
  try {
    closeSync(openSync('/dev/tty', constants.O_RDONLY | constants.O_NONBLOCK));
    return true;
  } catch {
    return false;
  }
}
