import type { Command } from 'commander';
import { findHome } from '../../store/home.ts';
import { readEffectiveVerdict } from '../../store/light/read-verdict.ts';
import { wantsColour } from '../views/paint.ts';
import { statusLine } from '../views/status-line.ts';
import { printAtOnce } from '../views/terminal.ts';

/** Never fails, since an exit code other than 0 blanks the client's status line. */
export function printStatusLine({ color }: { color: boolean }): void {
  try {
    // A status line is read through a pipe, and still shown on a terminal.
    printAtOnce(statusLine(readEffectiveVerdict(findHome()), color && wantsColour(true)));
  } catch {
    // The line stays empty.
  }
}

export function define(command: Command): void {
  command.option('--no-color', 'print plain text, as for tmux').action(printStatusLine);
}
