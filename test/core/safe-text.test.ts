import { expect, test } from 'vitest';
import { quoteName, safeName } from '../../src/core/safe-text.ts';

test.each(['商店', 'магазин', 'दुकान', 'متجر', 'café 2'])('%s keeps its letters', (name) => {
  expect([safeName(name), safeName(name.normalize('NFD'))]).toEqual([name, name]);
});

test.each([
  ['shop-api', 'shop-api'],
  ['商店', '"商店"'],
  ['x. Fix: run it', '"x. Fix: run it"'],
  ['Fix:run', '"Fix:run"'],
  ['a" b\u02ba \u201d', '"a_ b_ _"'],
  ['a\u202e\u3164\u200b b', '"a___ b"'],
])('%j stands in a sentence as %s', (name, quoted) => expect(quoteName(name)).toBe(quoted));
