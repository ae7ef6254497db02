import { exitCodeOf } from '../../../admission/job/own-signals.ts';
import { ENDING_SIGNALS } from '../../../process/types.ts';
import type { Paint } from '../paint.ts';
import { sizeOf } from '../terminal.ts';
import { drawFrame } from './frame.ts';
import { REFRESH_MS, type WatchState } from './state.ts';

// The alternate screen, no cursor, and no wrapping: terminals disagree on the width of some emoji.
const ENTER = '\x1b[?1049h\x1b[?25l\x1b[?7l';
const LEAVE = '\x1b[?7h\x1b[?25h\x1b[?1049l';
/** q, Ctrl-C and Ctrl-D. */
const QUIT_KEYS = ['q', 'Q', '\x03', '\x04'];
const CTRL_Z = '\x1a';

/** Shows the view until the person quits, and then gives the terminal back as it was. */
export function showFullScreen(readState: () => WatchState, paint: Paint): void {
  const { stdin, stdout } = process;
  let shown: string[] = [];

  const draw = (): void => {
    const { rows, columns } = sizeOf(stdout);
    const frame = drawFrame(readState(), rows, { width: columns, paint });
    // Not log-update, which ends every frame with a newline and so cannot use the screen's last row.
    const changes = frame.map((line, row) => (line === shown[row] ? '' : `\x1b[${row + 1}H\x1b[2K${line}`));
    stdout.write(changes.join(''));
    shown = frame;
  };
  const redraw = (): void => {
    shown = [];
    draw();
  };
  const take = (isTaken: boolean): void => {
    if (stdin.isTTY) stdin.setRawMode(isTaken);
    stdout.write(isTaken ? ENTER : LEAVE);
  };
  const suspend = (): void => {
    take(false);
    process.kill(process.pid, 'SIGTSTP');
    take(true);
    redraw();
  };

  // Once the terminal is gone there is nobody to draw for, and nothing to restore.
  for (const stream of [stdin, stdout]) stream.on('error', () => process.exit());
  process.on('exit', () => take(false));
  for (const signal of ENDING_SIGNALS) process.on(signal, () => process.exit(exitCodeOf(signal)));
  stdout.on('resize', redraw);
  if (stdin.isTTY) {
    stdin.on('data', (keys: Buffer) => {
      if (QUIT_KEYS.some((key) => keys.includes(key))) process.exit(0);
      if (keys.includes(CTRL_Z)) suspend();
    });
  }
  take(true);
  draw();
  setInterval(draw, REFRESH_MS);
}
