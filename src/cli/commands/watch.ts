import type { Command } from 'commander';
import { findHome } from '../../store/home.ts';
import { painter } from '../views/paint.ts';
import { wantsColour } from '../views/verdict.ts';
import { showFullScreen } from '../views/watch/full-screen.ts';
import { plainLines } from '../views/watch/plain-lines.ts';
import { REFRESH_MS, sceneReader } from '../views/watch/state.ts';

export function define(command: Command): void {
  command.addHelpText('after', '\nPress q to quit. In a pipe it prints plain lines.').action(() => {
    const readScene = sceneReader(findHome());
    if (process.stdout.isTTY && process.env.TERM !== 'dumb')
      return showFullScreen(readScene, painter(wantsColour(true)));
    const linesOf = plainLines();
    const print = (): void => {
      for (const line of linesOf(readScene())) process.stdout.write(`${line}\n`);
    };
    print();
    setInterval(print, REFRESH_MS);
  });
}
