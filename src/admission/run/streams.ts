import { closeSync, constants, openSync, write } from 'node:fs';
import { succeeds } from '../../core/errors.ts';

/**
 * The launcher passes the caller's standard error as descriptor 3. As Node exits, it resets the terminal behind 0 to 2,
 * which would undo what the command, or a pager beside it, has set since.
 */
export const CALLER_STDERR = 3;
const SAY_WAIT_MS = 100;

/** Tells the caller. It gives up soon, since a stream that is closed or never read must not hold the job up. */
export function say(text: string): Promise<void> {
  return new Promise((resolve) => {
    setTimeout(resolve, SAY_WAIT_MS).unref();
    write(CALLER_STDERR, `mac-pressure: ${text}\n`, () => resolve());
  });
}

export function hasTerminal(): boolean {
  return succeeds(() => closeSync(openSync('/dev/tty', constants.O_RDONLY | constants.O_NONBLOCK)));
}
