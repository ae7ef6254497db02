import { writeSync } from 'node:fs';
import { findHome } from '../store/home.ts';
import { readEffectiveVerdict } from '../store/light/read-verdict.ts';
import { statusLine } from './views/status-line.ts';
import { wantsColour } from './views/verdict.ts';

const STDOUT = 1;

/** Never fails, since an exit code other than 0 blanks Claude Code's status line. */
export function printStatusLine(colour = true): void {
  try {
    // A status line is read through a pipe, and still shown on a terminal.
    writeSync(STDOUT, `${statusLine(readEffectiveVerdict(findHome()), colour && wantsColour(true))}\n`);
  } catch {
    // The reader has left.
  }
}
