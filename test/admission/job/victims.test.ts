import { expect, test } from 'vitest';
import { chooseVictims } from '../../../src/admission/job/victims.ts';

test.for([
  ['a leak, and not a larger steady server', [1, 5000, 2000], [2], [2]],
  ['one of several compilers', [1, 900, 1000, 800], [1, 2, 3], [2]],
  ['a slow leak, and not the short step beside it', [1, 5000, 50], [2], [1]],
  ['a young leak that would outgrow a steady worker', [1, 200, 100], [2], [2]],
  ['as many small workers as bring room back', [1, 100, 120, 110, 90], [1, 2, 3, 4], [2, 3, 1]],
  ['the largest, where none stands out', [1, 400, 500], [], [2]],
  ['a parent with its leaking workers', [900, 800, 800, 700], [0, 1, 2], [0, 1, 2]],
  ['nothing of a job that is gone', [], [], []],
])('as memory runs out, it kills %s', ([, sizes, growing, expected]) => {
  const tree = sizes.map((memoryBytes, pid) => ({ pid, ppid: pid > 0 ? 0 : -1, memoryBytes }));
  const growers = tree.filter(({ pid }) => growing.includes(pid));
  expect(chooseVictims(tree, growers, 300).map(({ pid }) => pid)).toEqual(expected);
});
