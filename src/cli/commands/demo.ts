import type { Command } from 'commander';
import { Stage } from '../views/demo/stage.ts';
import { tellStory } from '../views/demo/story.ts';
import { painter } from '../views/paint.ts';
import { wantsColour } from '../views/verdict.ts';

const MAX_WIDTH = 100;

export function define(command: Command): void {
  command.option('--fast', 'print it all at once, as in a pipe').action(async ({ fast }: { fast?: boolean }) => {
    const { stdout } = process;
    const stage = new Stage({
      write: (text) => stdout.write(text),
      paint: painter(wantsColour(stdout.isTTY)),
      width: Math.min(MAX_WIDTH, stdout.columns || 80),
      isPaced: !fast && stdout.isTTY && process.env.TERM !== 'dumb',
    });
    await tellStory(stage, Date.now());
  });
}
