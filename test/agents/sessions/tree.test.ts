import { expect, test } from 'vitest';
import { treeWalker } from '../../../src/agents/sessions/tree.ts';
import { NOW, processWith } from './builders.ts';

const root = processWith(10, 1, 'agent');

function pidsOf(others, kept) {
  const tree = treeWalker([root, ...others], kept)(root);
  return Object.fromEntries(Object.entries(tree).map(([part, list]) => [part, list.map(({ pid }) => pid)]));
}

test.each(['terminal', 'editor', 'browser', 'vm', 'app', 'system'])('a %s is spared with all below it', (kind) => {
  const others = [processWith(11, 10, 'shell'), processWith(12, 11, kind), processWith(13, 12, 'test', { owner: 10 })];
  expect(pidsOf(others)).toEqual({ whole: [10, 11, 12, 13], members: [10, 11], spared: [12] });
});

test("what the person keeps, and another user's, are spared", () => {
  const others = [processWith(11, 10, 'test'), processWith(12, 10, 'test', { uid: 0 })];
  expect(pidsOf(others, [others[0]])).toMatchObject({ members: [10], spared: [11, 12] });
});

test('its orphans belong to it, but not a detached server or what an older session of that PID left', () => {
  const others = [
    processWith(11, 1, 'test', { owner: 10 }),
    processWith(12, 11, 'server', { owner: 10 }),
    processWith(13, 1, 'server', { owner: 10 }),
    processWith(14, 1, 'test', { owner: 10, startedAt: NOW - 1e9 }),
    processWith(15, 1, 'test'),
  ];
  expect(pidsOf(others)).toMatchObject({ members: [10, 11, 12], spared: [13] });
});
