import { expect, test } from 'vitest';
import { chooseTargets } from '../../src/kill/choose.ts';
import { CulpritIds } from '../../src/verdict/culprit-ids.ts';
import { toCulprit } from '../../src/verdict/culprits.ts';
import { verdictWith } from '../support/sandbox.ts';

const member = (pid, parent, standing = 'wanted') => ({
  reading: { pid, startedAt: 0, name: 'fit' },
  parent,
  standing,
});
const AGENT = member(5, undefined, 'protected');
const [FIRST, SECOND, THIRD] = [10, 20, 30].map((pid) => member(pid, AGENT));
const WORKER = member(11, FIRST);

const named = (ids, members, at) => toCulprit({ key: 'k', members, fix: { action: 'kill' } }, 'memory', ids, at);
const nameIn = ({ fix }) => fix.command.split(' ')[2];

function reach(culprit, targets, isConfirmed = true) {
  const [choice] = chooseTargets(verdictWith({ light: 'RED', culprits: [culprit] }), targets, isConfirmed);
  return [choice.members, choice.newcomers].map((some) => some.map(({ pid }) => pid));
}

test('a confirmed kill reaches what was shown with that name, and what those have started', () => {
  const ids = new CulpritIds();
  const first = named(ids, [AGENT, FIRST], 0);
  const second = named(ids, [AGENT, FIRST, SECOND], 1);
  const now = named(ids, [FIRST, WORKER, SECOND, THIRD], 2);
  expect([first, second, now].map(nameIn)).toEqual([now.id, `${now.id}-v2`, `${now.id}-v3`]);
  expect(reach(now, [nameIn(first)])).toEqual([
    [10, 11],
    [20, 30],
  ]);
  expect(reach(now, [nameIn(second)])).toEqual([[10, 11, 20], [30]]);
  expect(reach(now, [nameIn(first), '30'])).toEqual([[10, 11, 30], [20]]);
  expect(reach(now, [nameIn(first)], false)).toEqual([[10, 11, 20, 30], []]);
});

test('a name that came with a kill spares a build that has joined since, once the fix is to wait', () => {
  const ids = new CulpritIds();
  const first = named(ids, [FIRST], 0);
  const eased = { ...named(ids, [FIRST, SECOND], 1), fix: { action: 'wait', killWithConsent: true } };
  expect(reach(eased, [nameIn(first)], false)).toEqual([[10], [20]]);
});

test("the name of a file's flood spares the next program that writes there", () => {
  const ids = new CulpritIds();
  const first = named(ids, [FIRST], 0);
  expect(reach({ ...named(ids, [SECOND], 1), file: '/app.log' }, [nameIn(first)], false)).toEqual([[], [20]]);
});

test('a restart of the monitor does not let a newcomer pass for one that was shown', () => {
  const ids = new CulpritIds();
  const { id } = named(ids, [FIRST], 0);
  const restarted = new CulpritIds(JSON.parse(JSON.stringify(ids.save())));
  expect(reach(named(restarted, [FIRST, SECOND], 1), [id])).toEqual([[10], [20]]);
});
