import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LiveLines } from '../../../src/cli/views/live-lines.ts';
import { sandbox } from '../../support/sandbox.ts';
import { openTerminal } from '../../support/terminal.ts';

/** What a real terminal shows once it has been sent all that `play` wrote. */
async function screenAfter(context, size, play) {
  const box = sandbox();
  let written = '';
  const write = (text) => {
    written += text;
  };
  play(new LiveLines({ write, isTTY: true, ...size }), write);
  writeFileSync(join(box.userHome, 'written'), written);
  const terminal = openTerminal(context, box.env);
  terminal.type('clear; cat "$HOME/written"; echo THE""END');
  return (await terminal.shows(/THEEND/)).split('THEEND')[0];
}

test.for([
  ['one changes', ['RAM', 'jobs 2', '商店']],
  ['one is added in the middle', ['RAM', 'jobs', 'holding', '商店']],
  ['one is taken from the middle', ['RAM', '商店']],
])('the lines are replaced when %s', async ([, lines], context) => {
  const screen = await screenAfter(context, { rows: 24, columns: 80 }, (live) => {
    live.draw(['RAM', 'jobs', '商店']);
    live.draw(lines);
  });
  expect(screen).toBe(`${lines.join('\n')}\n`);
});

test('what is printed between them stays, also on a terminal that gives no size', async (context) => {
  const screen = await screenAfter(context, { rows: 0, columns: 0 }, (live, write) => {
    live.draw(['RAM 1', 'jobs']);
    live.clear();
    write('news\n');
    live.draw(['RAM 2', 'jobs']);
  });
  expect(screen).toBe('news\nRAM 2\njobs\n');
});
