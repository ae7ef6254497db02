import { expect, test } from 'vitest';
import { formatBirth, parseBirth, processName } from '../../src/process/facts.ts';
import { lifeOf, ownBirth, readAncestors, readProcess, readProcesses } from '../../src/process/identity.ts';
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
  expect([lifeOf(facts.birth), lifeOf(facts.identity)]).toEqual(['alive', 'alive']);
  expect(
    readAncestors(child.pid)
      .slice(0, 2)
      .map(({ pid }) => pid),
  ).toEqual([process.pid, process.ppid]);
  child.kill();
  await child.exited;
  expect(lifeOf(facts.birth)).toBe('gone');
  expect(readProcesses([child.pid, process.pid]).map(({ birth }) => birth)).toEqual([ownBirth()]);
});

test('our PID with another start, boot or namespace is not us', () => {
  const own = parseBirth(ownBirth());
  const lifeWith = (change) => lifeOf(formatBirth({ ...own, ...change }));
  expect([{}, { stamp: own.stamp + 1 }, { boot: 'x' }, { pidNamespace: 'x' }].map(lifeWith)).toEqual([
    'alive',
    'gone',
    'gone',
    'unseen',
  ]);
  expect(lifeOf('nonsense')).toBe('gone');
});

test.each([
  ['npm exec s3cret', '/usr/bin/node', 'npm'],
  ['MainThread', '/usr/bin/node', 'node'],
  ['node-MainThread', '', 'node-MainThread'],
  ['tmux: server', '/usr/bin/tmux', 'tmux'],
  ['job --key=s3cre', '/usr/bin/python3', 'job'],
  ['My Notes', '/opt/My Notes', 'My Notes'],
])('%s is named', (kernelName, executable, name) => {
  expect(processName(kernelName, executable)).toBe(name);
});
