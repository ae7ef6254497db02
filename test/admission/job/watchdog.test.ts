import { afterEach, expect, test, vi } from 'vitest';
import { readSample, Watchdog } from '../../../src/admission/job/watchdog.ts';
import { LeaseHandle } from '../../../src/admission/lease-handle.ts';
import { privateLedger } from '../../../src/admission/ledger.ts';
import { GiB, MiB } from '../../../src/core/units.ts';
import { processTable } from '../../../src/process/table.ts';
import { readEvents } from '../../../src/store/event-log.ts';
import { LockBusyError } from '../../../src/store/lock.ts';
import { sandbox } from '../../support/sandbox.ts';
import { slowTest } from '../../support/slow.ts';
import { until } from '../../support/until.ts';
import { CONFIG, jobLease, lit, machine, processRow } from '../builders.ts';
import { isStopped, startJob, workshop } from '../real-processes.ts';

const LISTENER = `'${process.execPath}' -e "net.createServer().listen(0, '127.0.0.1', () => fs.writeFileSync('job', process.pid + '\\n')); setTimeout(process.exit, 6e4)"`;

const BUDGET = { ...CONFIG.run, budget: 1.5 * GiB };
const withLeft = (mebibytes) => machine({ left: { ramBytes: mebibytes * MiB, swapBytes: 0 } });

afterEach(() => vi.useRealTimers());
const pass = (ms) => vi.setSystemTime(Date.now() + ms);

/** Watches a real process, whose sizes and whose machine are made up. Its looks are a second apart. */
async function watched({ script = 'echo $$ > job; exec sleep 60', ...options } = {}, transact = privateLedger()) {
  const box = workshop();
  const { home } = box;
  const job = startJob(box, script);
  const pid = await box.pidIn('job');
  const said = [];
  /** What the next measurements give. The last is repeated. */
  let usages = [];
  const measure = () => ({ kind: 'resident', stoppedPids: [], ...(usages.length > 1 ? usages.shift() : usages[0]) });
  const handle = new LeaseHandle(transact, { label: 'run in shop', expectedBytes: 9 * GiB });
  handle.lease.state = 'running';
  const say = (text) => said.push(text);
  const watchdog = new Watchdog(job, handle, { home, policy: CONFIG.run, mayPause: true, say, measure, ...options });
  const check = (sizes, conditions = machine(), fields = {}) => {
    pass(1000);
    usages = [sizes].flat().map((bytes) => ({ bytes, ...fields }));
    return watchdog.check({ table: processTable.list(), conditions });
  };
  return { home, job, pid, said, handle, watchdog, check, transact };
}

slowTest.for([
  [{ maxMemoryBytes: 2 * GiB, policy: { ...CONFIG.run, maxMemory: GiB } }, 2],
  [{ policy: { ...CONFIG.run, maxMemory: GiB } }, 1],
])('stops a tree past its line, once, case %#', async ([options, lineGiB]) => {
  const { home, job, said, watchdog, check } = await watched(options);
  await check(lineGiB * GiB, machine({ ramBytes: 10 * GiB }));
  expect(said).toEqual([]);
  for (const _ of [1, 2]) await check(9 * GiB, machine({ ramBytes: 10 * GiB }));
  const why = `the job holds 9.0 GiB, past its line of ${lineGiB}.0 GiB`;
  expect([watchdog.stoppedFor, ...said]).toEqual([why, `emergency stop: ${why}`]);
  await job.ended;
  expect(job.exit).toEqual({ signal: 'SIGTERM' });
  const text = `emergency stop of run in shop: ${why}`;
  expect(readEvents(home)).toMatchObject([{ type: 'emergency-stop', text, peakBytes: 9 * GiB }]);
});

slowTest(
  'without a line of its caller, a job may take nearly all of RAM, and be the top culprit of a RED',
  async () => {
    const { said, check } = await watched();
    const verdict = { ...lit('RED'), culprits: [{ resource: 'memory', processes: [processRow(1)] }] };
    for (const size of [1, 15]) await check(size * GiB, machine({ left: { ramBytes: GiB, swapBytes: 0 } }, verdict));
    expect(said).toEqual([]);
  },
);

slowTest('a size that a second look does not bear out stops nothing', async () => {
  const { said, check, watchdog } = await watched({ maxMemoryBytes: 2 * GiB });
  await check([3 * GiB, GiB]);
  expect([said, watchdog.peakBytes]).toEqual([[], GiB]);
});

slowTest('a job that its caller has stopped is marked as suspended, until it goes on', async () => {
  const { pid, handle, check } = await watched();
  await check(GiB, machine(), { stoppedPids: [pid] });
  expect(handle.lease.isSuspended).toBe(true);
  await check(GiB, machine(), { stoppedPids: [pid + 1] });
  expect(handle.lease.isSuspended).toBe(false);
});

slowTest.for([
  ['a terminal', { mayPause: false }],
  ['a socket', { script: LISTENER }],
])('a job that a pause would break runs on: it has %s', async ([, options]) => {
  const { handle, check, transact } = await watched({ ...options, policy: BUDGET });
  await transact(({ leases, now }) => leases.push(jobLease({ seenAt: now })));
  for (const size of [1, 2]) await check(size * GiB, machine({}, lit('RED')));
  expect(handle.lease.state).toBe('running');
});

slowTest.for([
  [{}, 'running'],
  [{ budget: GiB }, 'paused'],
])('on a RED, a job that grows is paused only for a budget: %j', async ([policy, state]) => {
  const { handle, check, transact } = await watched({ policy: { ...CONFIG.run, ...policy } });
  await transact(({ leases, now }) => leases.push(jobLease({ seenAt: now })));
  for (const size of [1, 2]) await check(size * GiB, machine({ availableBytes: 400 * MiB }, lit('RED')));
  expect(handle.lease.state).toBe(state);
});

slowTest.for([
  ['room comes back', 5000, 0, 'running'],
  ['memory goes on falling', 70, 0, 'stopped'],
  ['it has waited its longest', 200, 120_000, 'running'],
  ['then', 200, 0, 'paused'],
])('beside an older job, a pause stands in for a stop until %s', async ([, leftMiB, laterMs, state]) => {
  const { handle, watchdog, check, transact } = await watched();
  await transact(({ leases, now }) => leases.push(jobLease({ seenAt: now })));
  await check(GiB, withLeft(1224));
  for (const _ of [1, 2]) await check(2 * GiB, withLeft(200));
  expect([handle.lease.state, watchdog.stoppedFor]).toEqual(['paused', undefined]);
  pass(laterMs);
  await check(2 * GiB, withLeft(leftMiB));
  expect(watchdog.stoppedFor ? 'stopped' : handle.lease.state).toBe(state);
});

slowTest('a job that a pause would break is stopped, though an older one runs', async () => {
  const { watchdog, check, transact } = await watched({ script: LISTENER });
  await transact(({ leases, now }) => leases.push(jobLease({ seenAt: now })));
  await check(GiB, withLeft(1224));
  await check(2 * GiB, withLeft(200));
  expect(watchdog.stoppedFor).toBe(
    'memory is about to run out (200 MiB left), and the job is still growing: it holds 2.0 GiB',
  );
});

slowTest('a jump that is only another way of measuring stops nothing', async () => {
  const { watchdog, check } = await watched();
  await check(900 * MiB, withLeft(400));
  await check(5000 * MiB, withLeft(140), { kind: 'footprint' });
  expect(watchdog.stoppedFor).toBeUndefined();
  await check(5100 * MiB, withLeft(40), { kind: 'footprint' });
  expect(watchdog.stoppedFor).toMatch(/about to run out/);
});

/** A job that is paused for the budget, and whose ledger then fails. */
async function pausedUntil(failure) {
  const ledger = privateLedger();
  let transact = ledger;
  const job = await watched({ policy: BUDGET }, (change) => transact(change));
  await ledger(({ leases, now }) => leases.push(jobLease({ seenAt: now })));
  await job.check(2 * GiB);
  await until('the pause', () => isStopped(job.pid));
  transact = () => Promise.reject(failure);
  return job;
}

slowTest.for([
  [0, {}, true],
  [120_000, {}, false],
  [0, { hasEndPending: true }, false],
])('a busy lock ends a pause only when it is due, case %#', async ([pausedMs, usage, staysPaused]) => {
  const { pid, check } = await pausedUntil(new LockBusyError());
  pass(pausedMs);
  await check(2 * GiB, machine(), usage);
  expect(isStopped(pid)).toBe(staysPaused);
});

slowTest('pauses and resumes, and keeps the lease true', async () => {
  const { pid, said, handle, watchdog, check, transact } = await watched({ policy: BUDGET });
  await transact(({ leases, now }) => leases.push(jobLease({ seenAt: now })));
  for (const size of [1, 2]) await check(size * GiB);
  expect(handle.lease).toMatchObject({ state: 'paused', heldBytes: 2 * GiB, pausedAt: expect.any(Number) });
  await until('the pause', () => isStopped(pid));
  await check(GiB);
  expect(handle.lease).toMatchObject({ state: 'running', heldBytes: GiB, pausedAt: undefined });
  expect([watchdog.peakBytes, isStopped(pid)]).toEqual([2 * GiB, false]);
  expect(said).toEqual([
    'paused the job: jobs hold 2.0 GiB, over the budget of 1.5 GiB',
    'resumed the job: there is room again',
  ]);
});

slowTest('resumes a paused job when the ledger is lost', async () => {
  const { pid, handle, check } = await pausedUntil(new Error('read-only'));
  await check(2 * GiB);
  expect([handle.lease.state, isStopped(pid)]).toEqual(['running', false]);
});

slowTest.for([
  [true, 0, 9 * GiB],
  [true, 60_000, Math.round(1.1 * GiB)],
  [false, 60_000, 9 * GiB],
])(
  'an estimate that is a guess (%s) gives way to the peak after a level minute (%d)',
  async ([isGuess, ageMs, bytes]) => {
    const { handle, check } = await watched({ isGuess });
    await check(GiB);
    pass(ageMs);
    await check(GiB);
    expect(handle.lease.expectedBytes).toBe(bytes);
  },
);

test('sees this machine', () => {
  const { table, conditions } = readSample(sandbox().home);
  expect(table.find(({ pid }) => pid === process.pid).memoryBytes).toBeGreaterThan(0);
  expect(conditions.room.ramBytes).toBeGreaterThan(0);
});
