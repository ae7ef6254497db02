import { writeSync } from 'node:fs';
import { statusLine } from '../agents/status-line.ts';
import { findHome } from '../host/home.ts';
import { readEffectiveVerdict } from '../host/read-verdict.ts';
import { wantsColour } from './verdict-view.ts';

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
