import { expect, test } from 'vitest';
import { readSample, Watchdog } from '../../../src/admission/job/watchdog.ts';
import { LeaseHandle } from '../../../src/admission/lease-handle.ts';
import { privateLedger } from '../../../src/admission/ledger.ts';
import { GiB } from '../../../src/core/units.ts';
import { readEvents } from '../../../src/store/event-log.ts';
import { LockBusyError } from '../../../src/store/lock.ts';
import { sandbox } from '../../support/sandbox.ts';
import { CONFIG, jobLease, lit, machine, processRow } from '../builders.ts';

function watched(options = {}, transact = privateLedger()) {
  const { home } = sandbox();
  const deeds = [];
  const job = { group: { leader: { pid: 1 } }, look: () => [processRow(1)], spared: () => [] };
  job.hasDeadline = async () => !!options.hasDeadline;
  /** What the next measurements give. The last is repeated. */
  let usages = [];
  const measure = () => ({ kind: 'resident', stoppedPids: [], ...(usages.length > 1 ? usages.shift() : usages[0]) });
  for (const deed of ['pause', 'resume', 'stop']) job[deed] = () => deeds.push(deed);
  const handle = new LeaseHandle(transact, { label: 'run in shop', expectedBytes: 9 * GiB });
  handle.lease.state = 'running';
  const say = (text) => deeds.push(text);
  const watchdog = new Watchdog(job, handle, { home, policy: CONFIG.run, mayPause: true, say, measure, ...options });
  const check = (sizes, conditions = machine(), fields = {}) => {
    usages = [sizes].flat().map((bytes) => ({ bytes, ...fields }));
    return watchdog.check({ table: [], conditions });
  };
  return { home, deeds, handle, watchdog, check, transact };
}

test.for([
  [{ maxMemoryBytes: 2 * GiB, policy: { ...CONFIG.run, maxMemory: GiB } }, 2],
  [{ policy: { ...CONFIG.run, maxMemory: GiB } }, 1],
])('stops a tree past its line, once, case %#', async ([options, lineGiB]) => {
  const { home, deeds, watchdog, check } = watched(options);
  await check(lineGiB * GiB, machine({ ramBytes: 10 * GiB }));
  expect(deeds).toEqual([]);
  for (const _ of [1, 2]) await check(9 * GiB, machine({ ramBytes: 10 * GiB }));
  const why = `the job holds 9.0 GiB, past its line of ${lineGiB}.0 GiB`;
  expect([watchdog.stoppedFor, ...deeds]).toEqual([why, `emergency stop: ${why}`, 'stop']);
  const text = `emergency stop of run in shop: ${why}`;
  expect(readEvents(home)).toMatchObject([{ type: 'emergency-stop', text, peakBytes: 9 * GiB }]);
});

test('without a line of its caller, a job may take nearly all of RAM, and be the top culprit of a RED', async () => {
  const { deeds, check } = watched();
  const verdict = { ...lit('RED'), culprits: [{ resource: 'memory', processes: [processRow(1)] }] };
  for (const size of [1, 15]) await check(size * GiB, machine({ left: { ramBytes: GiB, swapBytes: 0 } }, verdict));
  expect(deeds).toEqual([]);
});

test('a size that a second look does not bear out stops nothing', async () => {
  const { deeds, check, watchdog } = watched({ maxMemoryBytes: 2 * GiB });
  await check([3 * GiB, GiB]);
  expect([deeds, watchdog.peakBytes]).toEqual([[], GiB]);
});

test('a job that its caller has stopped is marked as suspended, until it goes on', async () => {
  const { handle, check } = watched();
  await check(GiB, machine(), { stoppedPids: [1] });
  expect(handle.lease.isSuspended).toBe(true);
  await check(GiB, machine(), { stoppedPids: [2] });
  expect(handle.lease.isSuspended).toBe(false);
});

test.for([{ mayPause: false }, { hasDeadline: true }])(
  'a job that a pause would break runs on: %j',
  async (options) => {
    const { handle, check, transact } = watched(options);
    await transact(({ leases, now }) => leases.push(jobLease({ seenAt: now })));
    for (const size of [1, 2]) await check(size * GiB, machine({}, lit('RED')));
    expect(handle.lease.state).toBe('running');
  },
);

test.for([
  [{}, 'running'],
  [{ budget: GiB }, 'paused'],
])('a job that stays within its earlier peak is paused only for a budget: %j', async ([policy, state]) => {
  const { handle, check, transact } = watched({ policy: { ...CONFIG.run, ...policy } });
  await transact(({ leases, now }) => leases.push(jobLease({ seenAt: now })));
  await check(2 * GiB);
  for (const size of [1, 2]) await check(size * GiB, machine({}, lit('RED')));
  expect(handle.lease.state).toBe(state);
});

test.for([
  [0, {}, 'paused'],
  [120_000, {}, 'running'],
  [0, { hasEndPending: true }, 'running'],
])('a busy lock ends a pause only when it is due, case %#', async ([pausedMs, usage, state]) => {
  const { handle, check } = watched({}, () => Promise.reject(new LockBusyError()));
  Object.assign(handle.lease, { state: 'paused', pausedAt: Date.now() - pausedMs });
  await check(GiB, machine({}, lit('RED')), usage);
  expect(handle.lease.state).toBe(state);
});

test('pauses and resumes, and keeps the lease true', async () => {
  const { deeds, handle, watchdog, check, transact } = watched();
  await transact(({ leases, now }) => leases.push(jobLease({ seenAt: now })));
  for (const size of [1, 2]) await check(size * GiB, machine({}, lit('RED')));
  expect(handle.lease).toMatchObject({ state: 'paused', heldBytes: 2 * GiB, pausedAt: expect.any(Number) });
  await check(GiB);
  expect(handle.lease).toMatchObject({ state: 'running', heldBytes: GiB, pausedAt: undefined });
  expect(watchdog.peakBytes).toBe(2 * GiB);
  expect(deeds).toEqual([
    'pause',
    'paused the job, as the youngest: memory is RED',
    'resume',
    'resumed the job: there is room again',
  ]);
});

test('resumes a paused job when the ledger is lost', async () => {
  const { deeds, handle, check } = watched({}, () => Promise.reject(new Error('read-only')));
  Object.assign(handle.lease, { state: 'paused', pausedAt: Date.now(), seenAt: 0 });
  await check(GiB, machine({}, lit('RED')));
  expect(deeds[0]).toBe('resume');
});

test.for([
  [true, 0, 9 * GiB],
  [true, 60_000, GiB],
  [false, 60_000, 9 * GiB],
])('an estimate that is a guess (%s) gives way to the peak after a minute (%d)', async ([isGuess, ageMs, bytes]) => {
  const { handle, check } = watched({ isGuess });
  handle.lease.since -= ageMs;
  await check(GiB);
  expect(handle.lease.expectedBytes).toBe(bytes);
});

test('sees this machine', () => {
  const { table, conditions } = readSample(sandbox().home);
  expect(table.find(({ pid }) => pid === process.pid).memoryBytes).toBeGreaterThan(0);
  expect(conditions.room.ramBytes).toBeGreaterThan(0);
});
