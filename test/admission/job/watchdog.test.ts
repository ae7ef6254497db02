import { expect, test } from 'vitest';
import { Booking } from '../../../src/admission/booking.ts';
import { readSight, Watchdog } from '../../../src/admission/job/watchdog.ts';
import { privateLedger } from '../../../src/admission/ledger.ts';
import { readEvents } from '../../../src/host/event-log.ts';
import { GiB } from '../../../src/model/units.ts';
import { sandbox } from '../../support/sandbox.ts';
import { CONFIG, jobLease, lit, machine, processRow } from '../builders.ts';

function watched(options = {}, transact = privateLedger()) {
  const { home } = sandbox();
  const deeds = [];
  const job = { look: (table) => ({ tree: table }) };
  for (const deed of ['pause', 'resume', 'stop']) job[deed] = () => deeds.push(deed);
  const booking = new Booking(transact, { label: 'run in shop', expectedBytes: 9 * GiB });
  booking.lease.state = 'running';
  const say = (text) => deeds.push(text);
  const watchdog = new Watchdog(job, booking, { home, policy: CONFIG.run, isGuess: false, say, ...options });
  const check = (memoryBytes, conditions = machine()) => {
    const table = [1, 2].map((pid) => processRow(pid, { memoryBytes: memoryBytes / 2 }));
    return watchdog.check({ table, conditions });
  };
  return { home, deeds, booking, watchdog, check, transact };
}

test.for([
  [{ maxMemoryBytes: 2 * GiB, policy: { ...CONFIG.run, maxMemory: GiB } }, 2],
  [{ policy: { ...CONFIG.run, maxMemory: GiB } }, 1],
  [{}, 8],
])('stops a tree past its line, once, case %#', async ([options, lineGiB]) => {
  const { home, deeds, watchdog, check } = watched(options);
  await check(lineGiB * GiB, machine({ ramBytes: 10 * GiB }));
  expect(deeds).toEqual([]);
  for (const _ of [1, 2]) await check(9 * GiB, machine({ ramBytes: 10 * GiB }));
  const why = `the job holds 9.0 GiB, past its line of ${lineGiB}.0 GiB`;
  expect([watchdog.stoppedFor, ...deeds]).toEqual([why, 'stop', `emergency stop: ${why}`]);
  const text = `emergency stop of run in shop: ${why}`;
  expect(readEvents(home)).toMatchObject([{ type: 'emergency-stop', text, peakBytes: 9 * GiB }]);
});

test('stops the top culprit', async () => {
  const { deeds, check } = watched();
  await check(GiB, machine({}, { ...lit('RED'), culprits: [{ resource: 'memory', processes: [processRow(1)] }] }));
  expect(deeds).toEqual(['stop', expect.stringContaining('emergency stop: memory is RED')]);
});

test('pauses and resumes, and keeps the lease true', async () => {
  const { deeds, booking, watchdog, check, transact } = watched();
  await transact(({ leases, now }) => leases.push(jobLease({ seenAt: now })));
  await check(2 * GiB, machine({}, lit('RED')));
  expect(booking.lease).toMatchObject({ state: 'paused', heldBytes: 2 * GiB, pausedAt: expect.any(Number) });
  await check(GiB);
  expect(booking.lease).toMatchObject({ state: 'running', heldBytes: GiB, pausedAt: undefined });
  expect(watchdog.peakBytes).toBe(2 * GiB);
  expect(deeds).toEqual([
    'pause',
    'paused the job, as the youngest: memory is RED',
    'resume',
    'resumed the job: there is room again',
  ]);
});

test('resumes a paused job when the ledger is lost', async () => {
  const { deeds, booking, check } = watched({}, () => Promise.reject(new Error('read-only')));
  Object.assign(booking.lease, { state: 'paused', pausedAt: Date.now(), seenAt: 0 });
  await check(GiB, machine({}, lit('RED')));
  expect(deeds[0]).toBe('resume');
});

test.for([
  [true, 0, 9 * GiB],
  [true, 60_000, GiB],
  [false, 60_000, 9 * GiB],
])('an estimate that is a guess (%s) gives way to the peak after a minute (%d)', async ([isGuess, ageMs, bytes]) => {
  const { booking, check } = watched({ isGuess });
  booking.lease.since -= ageMs;
  await check(GiB);
  expect(booking.lease.expectedBytes).toBe(bytes);
});

test('sees this machine', () => {
  const { table, conditions } = readSight(sandbox().home);
  expect(table.find(({ pid }) => pid === process.pid).memoryBytes).toBeGreaterThan(0);
  expect(conditions.room.ramBytes).toBeGreaterThan(0);
});
