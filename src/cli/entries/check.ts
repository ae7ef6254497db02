// The entry of dist/check.cjs. bin/mac-pressure sends only a bare check, --json, --quiet and `statusline` here.
import { runMain } from '../exit.ts';
import { printLight } from '../print-light.ts';
import { printStatusLine } from '../print-status-line.ts';

const word = process.argv[2];

void runMain(() => {
  if (word === 'statusline') printStatusLine();
  else process.exitCode = printLight({ json: word === '--json', quiet: word === '--quiet' });
});
