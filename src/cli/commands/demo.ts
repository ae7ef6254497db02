import type { Command } from 'commander';
import { Stage } from '../views/demo/stage.ts';
import { tellStory } from '../views/demo/story.ts';
import { painter, wantsColour } from '../views/paint.ts';
import { canRedraw, sizeOf } from '../views/terminal.ts';

const MAX_WIDTH = 100;

export function define(command: Command): void {
  command.option('--fast', 'print it all at once, as in a pipe').action(async ({ fast }: { fast?: boolean }) => {
    const { stdout } = process;
    const stage = new Stage(stdout, {
      paint: painter(wantsColour(stdout.isTTY)),
      width: Math.min(MAX_WIDTH, sizeOf(stdout).columns),
      isPaced: !fast && canRedraw(),
    });
    await tellStory(stage, Date.now());
  });
}
