import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readLeases, transact } from '../../src/admission/ledger.ts';
import { readQueue } from '../../src/admission/queue.ts';
import { ownInstanceId } from '../../src/process/identity.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { tryLock } from '../../src/store/lock.ts';
import { sandbox } from '../support/sandbox.ts';
import { jobLease, spawnLease } from './builders.ts';

const mine = (fields) => jobLease({ holder: ownInstanceId(), ...fields });

test('keeps a change, and returns its result', async () => {
  const { home } = sandbox();
  const lease = mine();
  expect(await transact(home, ({ leases }) => leases.push(lease))).toBe(1);
  expect(JSON.parse(readFileSync(join(home.state, 'leases.json'), 'utf8'))).toEqual({ v: 1, leases: [lease] });
  const { ino } = statSync(home.leases);
  await transact(home, () => undefined);
  expect(statSync(home.leases).ino).toBe(ino);
});

test('a transaction that throws changes nothing and frees the lock', async () => {
  const { home } = sandbox();
  const failing = transact(home, ({ leases }) => {
    leases.push(mine());
    throw new Error('midway');
  });
  await expect(failing).rejects.toThrow('midway');
  expect(await transact(home, ({ leases }) => leases)).toEqual([]);
});

test('waits for the lock, but not for ever', async () => {
  const { home } = sandbox();
  const lock = tryLock(home.leasesLock);
  await expect(transact(home, () => 1, 20)).rejects.toThrow('leases.lock is held');
  setTimeout(lock.release, 100);
  expect(await transact(home, () => 1)).toBe(1);
});

test('the marker exists exactly while a subagent has a lease', async () => {
  const { home } = sandbox();
  expect(home.spawnMarker).toBe(join(home.state, 'spawns'));
  await transact(home, ({ leases }) => leases.push(mine()));
  expect(existsSync(home.spawnMarker)).toBe(false);
  await transact(home, ({ leases, now }) => leases.push(spawnLease({ seenAt: now })));
  expect(existsSync(home.spawnMarker)).toBe(true);
  await transact(home, ({ leases }) => leases.pop());
  expect(existsSync(home.spawnMarker)).toBe(false);
});

test.for(['', '{"v":1,"lea', 'null', '{"v":1,"leases":7}'])('starts afresh from %j', (text) => {
  const { home } = sandbox();
  writeAtomically(home.leases, text);
  expect(readLeases(home)).toEqual([]);
});

test('drops what is no lease, and what another version wrote', () => {
  const { home } = sandbox();
  const good = mine();
  const faults = [
    { id: 1 },
    { label: null },
    { since: 'x' },
    { heldBytes: null },
    { needs: null },
    { kind: 'other', settleMs: 1e15 },
  ];
  writeAtomically(home.leases, JSON.stringify({ v: 1, leases: [null, ...faults.map(mine), good] }));
  expect(readLeases(home)).toEqual([good]);
  writeAtomically(home.leases, JSON.stringify({ v: 2, leases: [good] }));
  expect(readLeases(home)).toEqual([]);
});

test('the queue lists living leases as safe text', async () => {
  const { home } = sandbox();
  const now = Date.now();
  await transact(home, ({ leases }) =>
    leases.push(
      mine({ label: 'a\x1bb', since: 1, expectedBytes: 2, heldBytes: 3, waitingFor: 'stale' }),
      mine({ state: 'waiting', since: 4, expectedBytes: 5, waitingFor: 'room\n' }),
      spawnLease({ since: 6, seenAt: now, expectedBytes: 7 }),
      jobLease({ holder: 'dead-1-2-3' }),
    ),
  );
  const { pid } = process;
  expect(readQueue(home)).toEqual([
    { kind: 'job', state: 'running', label: 'a b', pid, since: 1, expectedBytes: 2, heldBytes: 3 },
    {
      kind: 'job',
      state: 'waiting',
      label: 'work',
      pid,
      since: 4,
      expectedBytes: 5,
      heldBytes: 0,
      waitingFor: 'room ',
    },
    { kind: 'spawn', state: 'starting', label: 'work', since: 6, expectedBytes: 7, heldBytes: 0 },
  ]);
});
