import { expect, test } from 'vitest';
import { actsOnAnswer } from '../../../src/probe/programs/subcommands.ts';

test.each([
  ['grep -q x big && exit; rm data', true],
  ['for f in *; do rg -q x "$f" && continue; rm "$f"; done', true],
  ['grep -q x big; if [ $? -ne 0 ]; then rm data; fi', true],
  ['grep -q x big\ntest "$?" = 0 || rm data', true],
  ['grep -r x . && echo found', false],
  ['grep -r x .; code=$?; exit $code', false],
])('whether %j acts on the answer of its search: %s', (line, acts) => expect(actsOnAnswer(line)).toBe(acts));
