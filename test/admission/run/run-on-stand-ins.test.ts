import { writeFileSync } from 'node:fs';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { suspend } from '../../../src/admission/job/own-signals.ts';
import { readLeases, transact } from '../../../src/admission/ledger.ts';
import { commandKey, learnedBytes } from '../../../src/admission/peaks.ts';
import { runCommand } from '../../../src/admission/run/run-command.ts';
import { hasTerminal, say } from '../../../src/admission/run/streams.ts';
import { ownBirth } from '../../../src/host/process/identity.ts';
import { GiB, MiB } from '../../../src/model/units.ts';
import { sandbox } from '../../support/sandbox.ts';
import { CONFIG, jobLease, lit, roomWith } from '../builders.ts';
import { jobs } from '../stand-in-job.ts';

const witness = vi.hoisted(() => ({ sawSignal: vi.fn(), dismiss: vi.fn() }));

vi.mock('../../../src/admission/job/job.ts', () => import('../stand-in-job.ts'));
vi.mock('../../../src/admission/job/own-signals.ts', async (original) => ({ ...(await original()), suspend: vi.fn() }));
vi.mock('../../../src/admission/run/group-witness.ts', () => ({ startGroupWitness: () => witness }));
vi.mock('../../../src/admission/run/streams.ts', () => ({
  say: vi.fn(),
  hasTerminal: vi.fn(),
  inheritedStreams: () => 'inherit',
}));
vi.mock('../../../src/probe/machine-room.ts', () => ({ readMachineRoom: () => roomWith() }));
vi.mock('../../../src/probe/process-table.ts', () => ({ listProcessTable: () => [] }));
vi.mock('node:timers/promises', () => ({ setTimeout: (ms) => new Promise((resolve) => setTimeout(resolve, ms)) }));

const box = {};

beforeEach(() => {
  Object.assign(box, sandbox());
  vi.useFakeTimers();
});

afterEach(() => {
  jobs.length = 0;
  vi.useRealTimers();
  vi.resetAllMocks();
  vi.unstubAllEnvs();
});

const argv = ['make'];
const pass = (ms) => vi.advanceTimersByTimeAsync(ms);
const learned = () => learnedBytes(box.home, commandKey(box.home, process.cwd(), argv));
const listeners = () => ['SIGHUP', 'SIGTSTP'].flatMap((name) => process.listeners(name));

/** `result` is set once `run` is over. */
async function start(request, policy) {
  const run = {};
  const limits = { ...CONFIG.run, defaultMemory: GiB, watchEvery: 300, ...policy };
  void runCommand(box.home, limits, { argv, ...request }).then((result) => Object.assign(run, { result }));
  await pass(0);
  run.job = jobs.at(-1);
  run.end = async (exit) => {
    run.job.end(exit);
    await pass(0);
    return run.result;
  };
  return run;
}

test('holds a lease while the job runs, looks ever more seldom, and learns the peak', async () => {
  const { job, end } = await start({ memoryBytes: 2 * GiB }, { minAvailable: GiB });
  await pass(800);
  const [lease] = readLeases(box.home);
  expect(lease).toMatchObject({
    state: 'running',
    holder: ownBirth(),
    label: expect.stringMatching(/^run in \S/),
    expectedBytes: 2 * GiB,
    heldBytes: 5 * MiB,
    needs: { floorBytes: GiB, maxLoadPerCore: CONFIG.run.maxLoadPerCore },
  });
  expect(job.spec).toMatchObject({ argv, marker: lease.id, stdio: 'inherit', env: { HOME: process.env.HOME } });
  expect(job.waits).toEqual([100, 150, 225, 300, 300]);
  expect(await end({ code: 0 })).toEqual({ code: 0, wasStopped: false });
  expect([readLeases(box.home), listeners(), say.mock.calls, learned() >= 5 * MiB]).toEqual([[], [], [], true]);
});

test.for([
  [5 * MiB, false],
  [GiB, false],
  [GiB + MiB, true],
])('a failure that took %i bytes can only raise the estimate', async ([memoryBytes, isLearned]) => {
  const { job, end } = await start();
  job.memoryBytes = memoryBytes;
  await pass(100);
  expect([await end({ code: 3 }), learned() !== undefined]).toEqual([{ code: 3, wasStopped: false }, isLearned]);
});

test.for([
  [undefined, 5 * MiB],
  [2 * GiB, 2 * GiB],
])('after a minute, only a guess gives way to what was seen (--memory %s)', async ([memoryBytes, expectedBytes]) => {
  const { end } = await start({ memoryBytes }, { watchEvery: 30_000 });
  await pass(100_000);
  expect(readLeases(box.home)).toMatchObject([{ expectedBytes }]);
  await end({ code: 0 });
});

test('a job that was stopped is no success, though it exits with 0', async () => {
  const run = await start({ maxMemoryBytes: MiB });
  await pass(100);
  expect([run.result, learned()]).toEqual([{ code: 0, wasStopped: true }, undefined]);
});

test('waits its time, can be suspended meanwhile, and then gives up its place', async () => {
  box.publish(lit('RED'));
  const run = await start({}, { timeout: 2000 });
  expect(readLeases(box.home)).toMatchObject([{ state: 'waiting', waitingFor: expect.stringContaining('RED') }]);
  process.emit('SIGTSTP', 'SIGTSTP');
  await pass(2000);
  expect(run.result).toEqual({ notAdmitted: expect.stringMatching(/^not admitted within 2 s: .*RED/) });
  expect([jobs, readLeases(box.home), listeners(), suspend.mock.calls]).toEqual([[], [], [], [[[]]]]);
});

test('without a ledger, says so once and heeds the light alone', async () => {
  box.publish(lit('RED'));
  writeFileSync(box.home.state, '');
  const refused = await start({ timeoutMs: 1000 });
  await pass(1000);
  expect(refused.result.notAdmitted).toContain('RED');
  expect(say.mock.calls.flat().filter((text) => text.startsWith('cannot'))).toEqual([
    `cannot take a lease in ${box.home.root} (ENOTDIR), so waiting on the light alone`,
  ]);
  box.publish({});
  const { end } = await start({}, { minAvailable: 9000 * GiB });
  expect(await end({ code: 0 })).toEqual({ code: 0, wasStopped: false });
});

test('inside a job, starts at once in its group, takes no lease and learns nothing', async () => {
  const outer = jobLease({ holder: ownBirth() });
  await transact(box.home, ({ leases }) => leases.push(outer));
  vi.stubEnv('MAC_PRESSURE_RUN', outer.id);
  box.publish(lit('RED'));
  const { job, end } = await start();
  await pass(100);
  expect([job.spec.sharesGroup, readLeases(box.home).length]).toEqual([true, 1]);
  expect([(await end({ code: 0 })).code, learned()]).toEqual([0, undefined]);
});

test.for([
  ['away from a terminal', false, true],
  ['on a terminal', true, false],
])('hands on the signals that were sent to us alone, %s', async ([, isOnTerminal, witnessSaw]) => {
  hasTerminal.mockReturnValue(isOnTerminal);
  witness.sawSignal.mockResolvedValue(witnessSaw);
  const { job, end } = await start();
  const ending = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'];
  const own = ['SIGUSR1', 'SIGUSR2', 'SIGALRM'];
  for (const name of [...ending, ...own, 'SIGTSTP']) process.emit(name, name);
  await end({ code: 0 });
  expect(job.deeds).toEqual([
    ...ending.flatMap((name) => [`group ${name}`, 'resume']),
    ...own.map((n) => `leader ${n}`),
  ]);
  expect(suspend.mock.calls).toEqual([[isOnTerminal ? [] : [job]]]);
  expect([job.spec.sharesGroup, witness.dismiss.mock.calls.length]).toEqual([isOnTerminal, isOnTerminal ? 1 : 0]);
});

test('does not repeat a Ctrl-C that has reached the job, but wakes it', async () => {
  hasTerminal.mockReturnValue(true);
  witness.sawSignal.mockResolvedValue(true);
  const { job, end } = await start();
  process.emit('SIGINT', 'SIGINT');
  await end({ signal: 'SIGINT' });
  expect(job.deeds).toEqual(['resume']);
});

test('runs from a folder that was deleted', async () => {
  const cwd = vi.spyOn(process, 'cwd').mockImplementationOnce(() => {
    throw new Error('ENOENT');
  });
  const { end } = await start();
  cwd.mockRestore();
  expect((await end({ code: 0 })).code).toBe(0);
});
