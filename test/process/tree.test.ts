import { expect, test } from 'vitest';
import { ProcessTree } from '../../src/process/tree.ts';

const treeOf = (...rows) => new ProcessTree(rows.map(([pid, ppid, startedAt]) => ({ pid, ppid, startedAt })));
const pids = (rows) => rows.map(({ pid }) => pid);

test('walks up, nearest first, and down, parents first', () => {
  const tree = treeOf([4, 3], [1, 0], [2, 1], [3, 2], [5, 2], [6, 1]);
  expect(pids(tree.ancestorsOf(tree.get(4)))).toEqual([3, 2, 1]);
  expect(pids(tree.withDescendants([tree.get(2)]))).toEqual([2, 3, 5, 4]);
  expect(pids(tree.withDescendants([tree.get(2)], ({ pid }) => pid !== 3))).toEqual([2, 5]);
});

test('a ring ends the walk', () => {
  const tree = treeOf([1, 3], [2, 1], [3, 2], [0, 0]);
  expect(pids(tree.ancestorsOf(tree.get(1)))).toEqual([3, 2]);
  expect(pids(tree.withDescendants([tree.get(1)]))).toEqual([1, 2, 3]);
  expect(tree.childrenOf(tree.get(0))).toEqual([]);
});

test("a younger process with the parent's PID is no parent", () => {
  const tree = treeOf([2, 1, 500], [3, 2, 100], [4, 2, 500]);
  expect(pids(tree.childrenOf(tree.get(2)))).toEqual([4]);
});
