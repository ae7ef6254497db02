import { expect, test } from 'vitest';
import { GiB } from '../../src/core/units.ts';
import { CulpritIds } from '../../src/verdict/culprit-ids.ts';
import { topRanked } from '../../src/verdict/finders/finder.ts';
import { fixFor } from '../../src/verdict/fixes.ts';
import { agent } from '../support/snapshots.ts';
import { blamed } from './blame.ts';

const under = (fields) => ({ ppid: 5, owner: 5, ...fields });
const member = (fields, standing = 'command') => ({
  reading: { kind: 'other', name: 'timeout', ...fields },
  bytes: 1,
  standing,
});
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

test("a living session's job is ended only on a condition, even if it runs a search", () => {
  const members = [member({ name: 'python3' }), member({ kind: 'search' })];
  expect(fixFor({ role: 'tool', members }, true)).toEqual({
    action: 'kill',
    text: 'end it, unless needed work would be lost with it',
  });
});

test.each([
  ['node', 'kill'],
  ['qdrant', 'ask-person'],
  ['java', 'ask-person'],
])('a server named %s that grows fast gets %s, since an unknown one may be a database', (name, action) => {
  const server = under({ pid: 10, kind: 'server', name, gib: (seconds) => 1 + seconds / 3 });
  expect(blamed({ processes: [agent(5), server] })).toEqual([`${action} 10`]);
});

test('a job that runs a search may yet fit, as the search alone may not', () => {
  const memory = { usedBytes: 6 * GiB, availableBytes: 10 * GiB };
  const job = (kind) => under({ pid: 10, kind, gib: 5 });
  const search = under({ pid: 11, ppid: 10, kind: 'search' });
  expect(blamed({ memory, processes: [agent(5), job('other'), search] })).toEqual(['wait 10 11']);
  expect(blamed({ memory, processes: [agent(5), job('search')] })).toEqual(['kill 10']);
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
