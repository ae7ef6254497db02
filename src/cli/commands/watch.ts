import type { Command } from 'commander';
import { findHome } from '../../store/home.ts';
import { painter, wantsColour } from '../views/paint.ts';
import { canRedraw } from '../views/terminal.ts';
import { showFullScreen } from '../views/watch/full-screen.ts';
import { plainLines } from '../views/watch/plain-lines.ts';
import { REFRESH_MS, stateReader } from '../views/watch/state.ts';

export function define(command: Command): void {
  command
    .addHelpText('after', '\nPress q to quit. In a pipe it prints plain lines. mac-pressure threshold moves the bars.')
    .action(() => {
      const readState = stateReader(findHome());
      if (canRedraw()) return showFullScreen(readState, painter(wantsColour(true)));
      const linesOf = plainLines();
      const print = (): void => {
        for (const line of linesOf(readState())) process.stdout.write(`${line}\n`);
      };
      print();
      setInterval(print, REFRESH_MS);
    });
}
