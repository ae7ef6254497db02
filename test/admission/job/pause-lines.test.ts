import { describe, expect, test } from 'vitest';
import { decidePause } from '../../../src/admission/job/pause-lines.ts';
import { GiB, MiB } from '../../../src/core/units.ts';
import { CONFIG, jobLease, lit, machine, NOW } from '../builders.ts';

const paused = (forMs, fields) => jobLease({ state: 'paused', pausedAt: NOW - forMs, ...fields });
const orders = (leases, conditions, policy = { pauseBelow: 500 * MiB }) =>
  leases.map((job) => decidePause(job, { leases, now: NOW }, conditions, { ...CONFIG.run, ...policy }));
const actions = (...args) => orders(...args).map((order) => order?.action);
const short = machine({ availableBytes: MiB });

describe('pausing', () => {
  test("another program's load leaves a lone job alone", () => {
    expect(actions([jobLease()], machine({ availableBytes: 1 }, lit('RED')))).toEqual([undefined]);
  });

  test.for([
    [machine({ availableBytes: 1 }, lit('RED')), {}, undefined],
    [machine({ availableBytes: 1 }, lit('RED')), { budget: 3 * GiB }, undefined],
    [machine({ availableBytes: 499 * MiB }), { pauseBelow: 500 * MiB }, 'only 499 MiB is available'],
    [machine(null), { budget: 2 * GiB }, 'jobs hold 3.0 GiB, over the budget of 2.0 GiB'],
    [machine({ availableBytes: 500 * MiB }), { budget: 3 * GiB }, undefined],
    [machine({ load1: 99 }, lit('RED', 'cpu')), {}, undefined],
  ])('takes the youngest alone, case %#', ([conditions, policy, why]) => {
    const leases = [1, 2, 3].map(() => jobLease({ heldBytes: GiB }));
    expect(orders(leases, conditions, policy)).toEqual([undefined, undefined, why && { action: 'pause', why }]);
  });

  test('takes the next only once the last pause has had time to work', () => {
    expect(actions([jobLease(), jobLease(), paused(4999)], short)).toEqual([undefined, undefined, undefined]);
    expect(actions([jobLease(), jobLease(), paused(5000)], short)).toEqual([undefined, 'pause', undefined]);
  });

  test('passes over a job whose watcher has died', () => {
    expect(actions([jobLease(), jobLease(), jobLease({ seenAt: 0 })], short)).toEqual([undefined, 'pause', undefined]);
  });

  test('ends for the oldest paused job when no other runs', () => {
    const suspended = jobLease({ isSuspended: true });
    const resume = { action: 'resume', why: 'no other job is running' };
    expect(orders([suspended, paused(1), paused(2)], short)).toEqual([undefined, resume, undefined]);
  });

  test('ends when there is twice the room that began it', () => {
    const leases = [jobLease(), paused(1)];
    expect(orders(leases, machine({ availableBytes: 999 * MiB }))[1]).toBeUndefined();
    expect(orders(leases, machine({ availableBytes: 1000 * MiB }))[1]).toEqual({
      action: 'resume',
      why: 'there is room again',
    });
  });

  test('never lasts, and is not repeated at once', () => {
    expect(orders([jobLease(), paused(119_999)], short)[1]).toBeUndefined();
    const resume = { action: 'resume', why: 'it has been paused for 2 min', sparedUntil: NOW + 120_000 };
    expect(orders([jobLease(), paused(120_000)], short)[1]).toEqual(resume);
    expect(actions([jobLease(), jobLease(), jobLease({ mustRun: true })], short)).toEqual([
      undefined,
      'pause',
      undefined,
    ]);
  });
});
