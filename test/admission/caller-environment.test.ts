import { expect, test } from 'vitest';
import { restoringWords } from '../../src/admission/caller-environment.ts';

test('only what the shell changed in the environment goes into arguments', () => {
  const words = restoringWords(['KEY=secret', 'a.b=1', 'IFS=x', ''], ['KEY=secret', 'IFS= ', 'PWD=/', '']);
  expect(words).toEqual(['-u', 'PWD', '--', 'a.b=1', 'IFS=x']);
  expect(restoringWords([], ['PWD=/'])).toEqual([]);
});
