import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { roomHold, takeTurn } from '../../src/admission/gate.ts';
import { LeaseHandle } from '../../src/admission/lease-handle.ts';
import { privateLedger } from '../../src/admission/ledger.ts';
import { GiB, MiB } from '../../src/core/units.ts';
import { CONFIG, jobLease, lit, machine, NOW, spawnLease } from './builders.ts';

const waiting = (expectedBytes, fields) => jobLease({ state: 'waiting', expectedBytes, ...fields });
const hold = (request, leases, conditions, policy = {}) =>
  roomHold(request, leases, conditions, { ...CONFIG.run, ...policy }, NOW);

describe('room', () => {
  test('only RED holds', () => {
    const text = 'the light is RED (disk is strained)';
    expect(hold(waiting(1), [], machine({}, lit('RED', 'disk')))).toEqual({ cause: 'light', text });
    expect(hold(waiting(1), [], machine(null, { light: 'RED' })).text).toBe('the light is RED');
    for (const light of ['GREEN', 'YELLOW', 'UNKNOWN'])
      expect(hold(waiting(1), [], machine({}, { light }))).toBeUndefined();
  });

  test('load holds above twice the cores, beside another job', () => {
    expect(hold(waiting(1), [jobLease()], machine({ load1: 8 }))).toBeUndefined();
    expect(hold(waiting(1), [jobLease()], machine({ load1: undefined }))).toBeUndefined();
    const text = 'load is 8.1, above 2 times 4 cores';
    expect(hold(waiting(1), [jobLease()], machine({ load1: 8.1 }))).toEqual({ cause: 'load', text });
  });

  test('load holds a lone job only on YELLOW', () => {
    const causeOn = (light) => hold(waiting(1), [waiting(1), spawnLease()], machine({ load1: 99 }, { light }))?.cause;
    expect(['GREEN', 'UNKNOWN', 'YELLOW'].map(causeOn)).toEqual([undefined, undefined, 'load']);
  });

  test('a running job counts though its heartbeat is late, and a paused one does not block for good', () => {
    expect(hold(waiting(7 * GiB), [jobLease({ seenAt: 0 })], machine()).cause).toBe('memory');
    expect(hold(waiting(1), [jobLease(), jobLease({ state: 'paused', seenAt: 0 })], machine())).toBeUndefined();
  });

  test('1,200 MiB must remain after what is reserved and wanted', () => {
    const others = [jobLease({ expectedBytes: 3 * GiB, heldBytes: 2 * GiB }), spawnLease({ expectedBytes: GiB })];
    const enough = 4 * GiB + 1200 * MiB;
    expect(hold(waiting(2 * GiB), others, machine({ availableBytes: enough }))).toBeUndefined();
    expect(hold(waiting(2 * GiB), others, machine({ availableBytes: enough - 1 }))).toEqual({
      cause: 'memory',
      text: 'under 1.2 GiB would remain (5.2 GiB available, 2.0 GiB of it reserved, 2.0 GiB wanted)',
    });
  });

  test('the default floor shrinks on a small machine, and a set one does not', () => {
    const small = (availableBytes) => machine({ ramBytes: 2 * GiB, availableBytes });
    expect(hold(waiting(1), [], small(512 * MiB))).toBeUndefined();
    expect(hold(waiting(1), [], small(511 * MiB)).text).toBe('under 512 MiB would remain (511 MiB available)');
    expect(hold(waiting(1, { needs: { floorBytes: GiB, maxLoadPerCore: 2 } }), [], small(900 * MiB)).cause).toBe(
      'memory',
    );
  });

  test('one job of any size runs on a healthy machine, even beside a suspended one', () => {
    const suspended = jobLease({ isSuspended: true, expectedBytes: 50 * GiB });
    expect(hold(waiting(99 * GiB), [suspended, waiting(1), spawnLease()], machine(), { budget: GiB })).toBeUndefined();
  });

  test('the budget counts each job at the larger of its estimate and what it holds', () => {
    const others = [
      jobLease({ expectedBytes: GiB / 2, heldBytes: GiB }),
      jobLease({ expectedBytes: GiB, heldBytes: 5 }),
    ];
    expect(hold(waiting(GiB), others, machine(null), { budget: 3 * GiB })).toBeUndefined();
    expect(hold(waiting(GiB + 1), others, machine(), { budget: 3 * GiB })).toEqual({
      cause: 'budget',
      text: '2.0 GiB of the 3.0 GiB budget is taken, and 1.0 GiB is wanted',
    });
  });

  test('nothing new starts while a job is paused', () => {
    const others = [jobLease(), jobLease({ state: 'paused' })];
    expect(hold(waiting(1), others, machine())).toEqual({ cause: 'paused', text: 'a paused job goes first' });
  });
});

describe('turns', () => {
  const policy = { budget: 3 * GiB, maxOvertakes: 2 };
  const turn = (job, leases, conditions = machine()) => takeTurn(job, leases, conditions, policy, NOW);
  const running = jobLease({ expectedBytes: 2 * GiB });

  test('the last place goes to the one that came first', () => {
    const [first, second] = [waiting(GiB), waiting(GiB)];
    expect(turn(first, [running, first, second])).toEqual({ passes: [] });
    expect(turn(second, [running, first, second]).hold.cause).toBe('budget');
  });

  test('a small job passes a large one, but only so often', () => {
    const [large, other, small] = [waiting(2 * GiB, { overtaken: 1 }), waiting(2 * GiB), waiting(GiB)];
    expect(turn(small, [running, large, other, small])).toEqual({ passes: [large, other] });
    large.overtaken = 2;
    expect(turn(small, [running, large, other, small])).toEqual({
      hold: { cause: 'turn', text: '2 jobs ahead in the queue' },
    });
  });

  test('no room is saved for a suspended waiter, or for one that its own limits hold', () => {
    const stuck = [
      waiting(2 * GiB, { overtaken: 9, seenAt: NOW - 60_000 }),
      waiting(1, { overtaken: 9, needs: { maxLoadPerCore: 2, floorBytes: 9 * GiB } }),
    ];
    const small = waiting(1);
    expect(turn(small, [running, ...stuck, small])).toEqual({ passes: [] });
    // Here the running job's end would give it the room.
    const holding = { ...running, heldBytes: 2 * GiB };
    expect(turn(small, [holding, ...stuck, small]).hold.cause).toBe('turn');
  });

  test('in any order of asking and ending, the budget holds and every job gets its turn', async () => {
    const sizes = fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1, maxLength: 10 });
    await fc.assert(
      fc.asyncProperty(sizes, fc.array(fc.nat(), { maxLength: 80 }), async (expected, picks) => {
        const transact = privateLedger();
        let open = expected.map(
          (expectedBytes) => new LeaseHandle(transact, { expectedBytes, needs: { maxLoadPerCore: 2 } }),
        );
        const step = async (handle) => {
          if (handle.lease.state === 'waiting') await handle.ask(machine(), { budget: 30, maxOvertakes: 2 });
          else {
            await handle.release();
            open = open.filter((other) => other !== handle);
          }
          const admitted = open.filter(({ lease }) => lease.state === 'running');
          expect(admitted.reduce((sum, { lease }) => sum + lease.expectedBytes, 0)).toBeLessThanOrEqual(30);
          expect(handle.lease.overtaken).toBeLessThanOrEqual(2);
        };
        for (const pick of picks) if (open.length > 0) await step(open[pick % open.length]);
        for (let round = 0; round < 2 * expected.length; round++) for (const handle of open) await step(handle);
        expect(open).toEqual([]);
      }),
    );
  });
});

test('a handle says what it waits for, counts whom it passes, and goes to the end once admitted', async () => {
  const transact = privateLedger();
  const book = (label, expectedBytes) =>
    new LeaseHandle(transact, { label, expectedBytes, needs: { maxLoadPerCore: 2 } });
  const [first, large, small] = [book('first', 2 * GiB), book('large', 2 * GiB), book('small', GiB)];
  const ask = (handle) => handle.ask(machine(), { budget: 3 * GiB, maxOvertakes: 4 });
  const listed = () => transact(({ leases }) => leases.map((it) => [it.label, it.state, it.overtaken, it.waitingFor]));
  for (const handle of [first, large, small]) await ask(handle);
  expect(await listed()).toEqual([
    ['first', 'running', 0, undefined],
    ['large', 'waiting', 1, '2.0 GiB of the 3.0 GiB budget is taken, and 2.0 GiB is wanted'],
    ['small', 'running', 0, undefined],
  ]);
  await first.release();
  expect(await ask(large)).toBeUndefined();
  expect(await listed()).toEqual([
    ['small', 'running', 0, undefined],
    ['large', 'running', 1, undefined],
  ]);
});
