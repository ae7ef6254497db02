import { expect, test } from 'vitest';
import { treeWalker } from '../../src/sessions/members.ts';
import { NOW, processWith, scanWith, UID } from './builders.ts';

const root = processWith(10, 1, 'agent');
const shell = processWith(11, 10, 'shell');

function pidsOf(others) {
  const { whole, members, spared } = treeWalker(scanWith([root, ...others]))(root);
  const pids = (list) => list.map(({ pid }) => pid);
  return {
    whole: pids(whole),
    members: pids(members),
    spared: spared.map(({ process, why }) => `${process.pid} ${why}`),
  };
}

test.each(['terminal', 'editor', 'browser', 'vm', 'app', 'system'])('a %s is spared with all below it', (kind) => {
  const others = [shell, processWith(12, 11, kind), processWith(13, 12, 'test', { owner: 10 })];
  expect(pidsOf(others)).toEqual({ whole: [10, 11, 12, 13], members: [10, 11], spared: [`12 ${kind}`] });
});

test("a host is spared, and its memory is not the session's", () => {
  const others = [processWith(11, 10, 'host'), processWith(12, 11, 'test')];
  expect(pidsOf(others)).toEqual({ whole: [10], members: [10], spared: ['11 host'] });
});

test.each([
  ['kept', { isKept: true }],
  ["another user's", { uid: UID + 1 }],
  ['detached', { detached: true }],
  ['detached', { terminal: '/dev/pts/1', isUnderNohup: true }],
  ['detached', { pgid: 12 }],
  ['detached', { ppid: 1, owner: 10 }],
  ['detached', { ppid: 1, owner: 10, kind: 'test' }],
  ['detached', { ppid: 1, owner: 10, kind: 'agent' }],
])('spared as %s: %j', (why, fields) => {
  const job = processWith(12, 11, 'other', { pgid: 11, ...fields });
  expect(pidsOf([shell, job])).toMatchObject({ members: [10, 11], spared: [`12 ${why}`] });
});

test("a job in a group of its own on a terminal, and a test's browser, are not detached", () => {
  const others = [shell, processWith(12, 11, 'other', { terminal: '/dev/pts/1' }), processWith(13, 11, 'test')];
  expect(pidsOf(others)).toMatchObject({ members: [10, 11, 12, 13], spared: [] });
});

test('what an older session of that PID left is not in the tree', () => {
  expect(pidsOf([processWith(14, 1, 'test', { owner: 10, startedAt: NOW - 1e9 })]).whole).toEqual([10]);
});
