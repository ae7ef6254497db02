// The entry of dist/check.cjs. bin/mac-pressure sends it no word, or exactly one of the three below, and any other
// spelling to main.js. Commander is left out: it would take the check from 1.5 to 1.8 times `node -e 0`.
import { printLight } from '../commands/light.ts';
import { printStatusLine } from '../commands/statusline.ts';
import { runMain } from '../exit.ts';

const word = process.argv[2];

void runMain(() => {
  if (word === 'statusline') printStatusLine({ color: true });
  else process.exitCode = printLight({ json: word === '--json', quiet: word === '--quiet' });
});
