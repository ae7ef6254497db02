import { expect, test } from 'vitest';
import { CulpritIds } from '../../src/verdict/culprit-ids.ts';
import { topRanked } from '../../src/verdict/finders/finder.ts';
import { fixFor } from '../../src/verdict/fixes.ts';

const member = (fields, standing = 'command') => ({ reading: { kind: 'other', ...fields }, bytes: 1, standing });
const fixWith = (role, other) => fixFor({ role, members: [member(), other] }, true);

test('a protected process in a group shields all of it from a kill', () => {
  const other = member({}, 'protected');
  expect([fixWith('tool', other).action, fixWith('foreign', other).killWithConsent]).toEqual(['wait', undefined]);
});

test('a runaway under nohup is put to the person', () => {
  expect(fixWith('tool', member({ detached: true }))).toMatchObject({ action: 'ask-person', killWithConsent: true });
});

test('a zombie of any kind is no shield, and a search under a wrapper is not to be run again', () => {
  expect(fixWith('tool', member({ kind: 'editor', zombie: true }, 'protected')).action).toBe('kill');
  expect(fixWith('tool', member({ kind: 'search' })).text).toContain('do not run the same search again');
});

test('after a long break, one member that is still there keeps the id of its group', () => {
  const ids = new CulpritIds();
  const idOf = (pids, at) => ids.idOf({ key: 'k', members: pids.map((pid) => member({ pid })) }, at);
  const first = idOf([1, 2], 0);
  expect(idOf([2, 3], 1e6)).toBe(first);
  expect(idOf([4], 2e6)).not.toBe(first);
});

test('names at most three, down to a third of the leader, and nothing that holds nothing', () => {
  const named = (...scores) => topRanked(scores, (score) => score);
  expect([named(4, 5, 6, 7), named(2.9, 3, 9), named(0, 0)]).toEqual([[7, 6, 5], [9, 3], []]);
});
