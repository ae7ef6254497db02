import { expect, test } from 'vitest';
import { admittedJobs, newLeaseId, reservedBytesOf, totalHeldBytes } from '../../src/admission/lease.ts';
import { jobLease, NOW, spawnLease } from './builders.ts';

test.for([
  ['a waiting job', jobLease({ state: 'waiting' }), 0],
  ['a job on its way up', jobLease({ expectedBytes: 100, heldBytes: 30, since: NOW - 90_000 }), 70],
  ['a job past its estimate', jobLease({ expectedBytes: 100, heldBytes: 130 }), 0],
  ['a paused job', jobLease({ state: 'paused', expectedBytes: 100, heldBytes: 40 }), 60],
  ['a provisional spawn', spawnLease({ expectedBytes: 100, since: NOW - 15_000 }), 100],
  ['a young subagent', spawnLease({ state: 'running', expectedBytes: 100, since: NOW - 15_000 }), 75],
  ['an old subagent', spawnLease({ state: 'running', expectedBytes: 100, since: NOW - 90_000 }), 0],
])('%s reserves what it has yet to take', ([, lease, bytes]) => {
  expect(reservedBytesOf(lease, NOW)).toBe(bytes);
});

test('only jobs are measured', () => {
  expect(totalHeldBytes([jobLease({ heldBytes: 5 }), spawnLease(), jobLease({ heldBytes: 7 })])).toBe(12);
});

test('a job that waits, is suspended, or is paused with no heartbeat, is not one to wait for', () => {
  const live = [jobLease({ seenAt: NOW - 9999 }), jobLease({ state: 'paused' })];
  const others = [
    jobLease({ state: 'paused', seenAt: NOW - 10_000 }),
    jobLease({ state: 'paused', seenAt: NOW + 10_000 }),
    jobLease({ isSuspended: true }),
    jobLease({ state: 'waiting' }),
  ];
  expect(admittedJobs([...others, spawnLease(), ...live], NOW)).toEqual(live);
});

test('ids differ, and fit in a marker', () => {
  expect(newLeaseId()).toMatch(new RegExp(`^${process.pid}-\\w+$`));
  expect(newLeaseId()).not.toBe(newLeaseId());
});
