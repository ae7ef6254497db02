import { describe, expect, test } from 'vitest';
import { defaultLineBytes, isTopCulprit, orderFor } from '../../../src/admission/job/watch-rules.ts';
import { GiB, MiB } from '../../../src/model/units.ts';
import { CONFIG, jobLease, lit, machine, NOW, processRow, roomWith } from '../builders.ts';

const paused = (forMs, fields) => jobLease({ state: 'paused', pausedAt: NOW - forMs, ...fields });
const orders = (leases, conditions, policy) =>
  leases.map((job) => orderFor(job, { leases, now: NOW }, conditions, { ...CONFIG.run, ...policy }));
const actions = (...args) => orders(...args).map((order) => order?.action);
const red = machine({}, lit('RED'));

test('the default line is 80% of RAM, and at least 3,500 MiB', () => {
  expect(defaultLineBytes(roomWith({ ramBytes: 10 * GiB }))).toBe(8 * GiB);
  expect(defaultLineBytes(roomWith({ ramBytes: 4 * GiB }))).toBe(3500 * MiB);
  expect(defaultLineBytes(undefined)).toBe(Number.POSITIVE_INFINITY);
});

describe('the top culprit', () => {
  const [ours, theirs] = [processRow(1, { memoryBytes: 10 }), processRow(2, { memoryBytes: 10 })];
  const blames = (culprits, light = lit('RED'), tree = [ours]) =>
    isTopCulprit(machine({}, { ...light, culprits }).verdict, tree, [...tree, theirs]);
  const culprit = (processes, resource = 'memory') => ({ resource, processes });

  test('is the first for memory', () => {
    expect(blames([culprit([theirs], 'cpu'), culprit([ours])])).toBe(true);
    expect(blames([culprit([theirs]), culprit([ours])])).toBe(false);
    expect(blames([])).toBe(false);
  });

  test('counts only while memory itself is RED', () => {
    const both = (light, ...parts) => ({ light, reasons: parts.flatMap(({ reasons }) => reasons) });
    expect(blames([culprit([ours])], both('RED', lit('RED', 'disk'), lit('RED')))).toBe(true);
    const others = [
      lit('YELLOW'),
      lit('RED', 'memory', { recovering: true }),
      both('RED', lit('RED', 'disk'), lit('YELLOW')),
      both('UNKNOWN', lit('RED')),
    ];
    for (const light of others) expect(blames([culprit([ours])], light)).toBe(false);
  });

  test('must be mostly this job', () => {
    expect(blames([culprit([ours, theirs])])).toBe(false);
    expect(blames([culprit([ours, theirs])], lit('RED'), [{ ...ours, memoryBytes: 11 }])).toBe(true);
  });

  test('is not an earlier process with the same PID', () => {
    expect(blames([culprit([{ ...ours, identity: 'earlier' }])])).toBe(false);
    expect(blames([culprit([{ pid: 1, startedAt: NOW - 2000 }])])).toBe(true);
    expect(blames([culprit([{ pid: 1, startedAt: NOW - 2001 }])])).toBe(false);
  });
});

describe('pausing', () => {
  test("another program's load leaves a lone job alone", () => {
    expect(actions([jobLease()], machine({ availableBytes: 1 }, lit('RED')))).toEqual([undefined]);
  });

  test.for([
    [red, {}, 'memory is RED'],
    [machine({ availableBytes: 499 * MiB }), {}, 'only 499 MiB is available'],
    [machine(null), { budget: 2 * GiB }, 'jobs hold 3.0 GiB, over the budget of 2.0 GiB'],
    [machine({ availableBytes: 500 * MiB }), { budget: 3 * GiB }, undefined],
    [machine({ load1: 99 }, lit('RED', 'cpu')), {}, undefined],
  ])('takes the youngest alone, case %#', ([conditions, policy, why]) => {
    const leases = [1, 2, 3].map(() => jobLease({ heldBytes: GiB }));
    expect(orders(leases, conditions, policy)).toEqual([undefined, undefined, why && { action: 'pause', why }]);
  });

  test('takes the next only once the last pause has had time to work', () => {
    expect(actions([jobLease(), jobLease(), paused(4999)], red)).toEqual([undefined, undefined, undefined]);
    expect(actions([jobLease(), jobLease(), paused(5000)], red)).toEqual([undefined, 'pause', undefined]);
  });

  test('ends for the oldest paused job when no other runs', () => {
    const suspended = jobLease({ seenAt: NOW - 60_000 });
    const resume = { action: 'resume', why: 'no other job is running' };
    expect(orders([suspended, paused(1), paused(2)], red)).toEqual([undefined, resume, undefined]);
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
    expect(orders([jobLease(), paused(119_999)], red)[1]).toBeUndefined();
    const resume = { action: 'resume', why: 'it has been paused for 2 min', sparedUntil: NOW + 120_000 };
    expect(orders([jobLease(), paused(120_000)], red)[1]).toEqual(resume);
    const spared = (sparedUntil) => actions([jobLease(), jobLease(), jobLease({ sparedUntil })], red);
    expect(spared(NOW + 1)).toEqual([undefined, 'pause', undefined]);
    expect(spared(NOW)).toEqual([undefined, undefined, 'pause']);
  });
});

test('the top culprit is stopped, unless it is the youngest and a pause is enough', () => {
  const blamed = { ...red, isTopCulprit: true };
  const why = 'memory is RED, and this job is the top culprit with 2.0 GiB';
  expect(orders([jobLease({ heldBytes: 2 * GiB })], blamed)).toEqual([{ action: 'stop', why }]);
  expect(actions([jobLease(), jobLease()], blamed)).toEqual(['stop', 'pause']);
  expect(actions([paused(19_999)], blamed)).toEqual([undefined]);
  expect(orders([paused(20_000, { heldBytes: 2 * GiB })], blamed)).toEqual([
    { action: 'stop', why: `${why}; pausing it was not enough` },
  ]);
});
