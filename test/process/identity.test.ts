import { expect, test } from 'vitest';
import { formatInstanceId, parseInstanceId } from '../../src/process/facts.ts';
import { lifeOf, ownInstanceId, readProcess } from '../../src/process/identity.ts';
import { processTable } from '../../src/process/table.ts';
import { startProcess } from '../support/sandbox.ts';

test('a process is read while it lives, and is gone afterwards', async () => {
  const child = startProcess('sleep', ['60']);
  const facts = readProcess(child.pid);
  expect(facts).toMatchObject({
    pid: child.pid,
    ppid: process.pid,
    uid: process.geteuid(),
    name: 'sleep',
    zombie: false,
  });
  expect([lifeOf(facts.instanceId), lifeOf(facts.identity)]).toEqual(['alive', 'alive']);
  expect(
    processTable
      .readAncestors(child.pid)
      .slice(0, 2)
      .map(({ pid }) => pid),
  ).toEqual([process.pid, process.ppid]);
  child.kill();
  await child.exited;
  expect(lifeOf(facts.instanceId)).toBe('gone');
  expect(processTable.read([child.pid, process.pid]).map(({ instanceId }) => instanceId)).toEqual([ownInstanceId()]);
});

test('our PID with another start, boot or namespace is not us', () => {
  const own = parseInstanceId(ownInstanceId());
  const lifeWith = (change) => lifeOf(formatInstanceId({ ...own, ...change }));
  expect([{}, { stamp: own.stamp + 1 }, { boot: 'x' }, { pidNamespace: 'x' }].map(lifeWith)).toEqual([
    'alive',
    'gone',
    'gone',
    'unseen',
  ]);
  expect(lifeOf('nonsense')).toBe('gone');
});
