import { expect, test } from 'vitest';
import { checkRules } from '../../src/setup/doctor/machine.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { sandbox } from '../support/sandbox.ts';

test.each([
  ['no bar is moved', '', []],
  ['a bar is moved', 'disk_filling.red_1m = 200\n', [expect.stringMatching(/^disk_filling.red_1m has only part/)]],
])('with a file of rules replaced, whose bars another alert reads, and %s', (_, moves, expected) => {
  const { home } = sandbox();
  writeAtomically(`${home.rules}/disk.conf`, moves);
  const warnings = checkRules(home).slice(1);
  expect(warnings.map(({ detail }) => detail)).toEqual(expected);
});
