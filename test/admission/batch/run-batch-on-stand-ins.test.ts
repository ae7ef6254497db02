import { statSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { runBatch } from '../../../src/admission/batch/run-batch.ts';
import { suspend } from '../../../src/admission/job/own-signals.ts';
import { readLeases, transact } from '../../../src/admission/ledger.ts';
import { MiB } from '../../../src/core/units.ts';
import { ownInstanceId } from '../../../src/process/identity.ts';
import { sandbox } from '../../support/sandbox.ts';
import { CONFIG, jobLease, lit, roomWith } from '../builders.ts';
import { jobs } from '../stand-in-job.ts';

vi.mock('../../../src/admission/batch/job.ts', () => import('../stand-in-job.ts'));
vi.mock('../../../src/admission/job/own-signals.ts', async (original) => ({ ...(await original()), suspend: vi.fn() }));
vi.mock('../../../src/probe/machine-room.ts', () => ({ readMachineRoom: () => roomWith() }));
vi.mock('../../../src/process/table.ts', async (original) => ({
  processTable: Object.assign((await original()).processTable, {
    list: () => [],
    readUsage: ([row]) => ({ bytes: row.memoryBytes, stoppedPids: [] }),
  }),
}));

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

const pass = (ms) => vi.advanceTimersByTimeAsync(ms);
const config = { ...CONFIG, run: { ...CONFIG.run, watchEvery: 1000 }, batch: { ...CONFIG.batch, maxJobs: 1 } };

/** `result` is set once the batch is over. */
async function start(list, request, maxJobs = 1) {
  const run = { said: [], display: { say: (text) => run.said.push(text), show: vi.fn(), clear: vi.fn() } };
  const named = list.map((job, index) => ({ name: `j${index}`, cwd: '/', argv: ['tool'], ...job }));
  const keep = (result) => Object.assign(run, { result });
  const whole = { file: box.userHome, jobs: named, display: run.display, isFresh: false, ...request };
  void runBatch(box.home, { ...config, batch: { ...config.batch, maxJobs } }, whole).then(keep, keep);
  await pass(0);
  return run;
}

function end(exit) {
  jobs.at(-1).end(exit);
  return pass(0);
}

test('gives each job its prompt, conduct and private log, and goes on as soon as one ends', async () => {
  const run = await start([{ prompt: 'Go' }, {}]);
  const folder = /^2 jobs; output in (.*)$/.exec(run.said[0])[1];
  const [lease] = readLeases(box.home);
  const env = { MAC_PRESSURE_MODE: 'autonomous', HOME: process.env.HOME };
  const log = expect.any(Number);
  expect(jobs[0].spec).toMatchObject({ argv: ['tool'], marker: lease.id, env, input: 'Go', stdio: ['pipe', log, log] });
  expect(statSync(join(folder, '1.log')).mode & 0o777).toBe(0o600);
  await pass(2000);
  expect(run.display.show).toHaveBeenCalledTimes(3);
  expect(run.display.show.mock.lastCall).toMatchObject([{ room: roomWith(), policy: config.batch }]);
  await end({ code: 0 });
  expect(jobs[1].spec.stdio[0]).toBe('ignore');
  await end({ code: 0 });
  expect([run.result, run.said.at(-1), vi.getTimerCount()]).toEqual([{ code: 0 }, '2 done', 0]);
  // Complete, so it is forgotten.
  expect((await start([{ prompt: 'Go' }, {}])).said[0]).toMatch(/^2 jobs; /);
  for (const _ of [1, 2]) await end({ code: 0 });
});

test.for([
  [{ code: 3 }, 'exit 3'],
  [{ startError: 'ENOENT' }, 'tool could not be started (ENOENT)'],
])('fails on %j, and resumes with that job', async ([exit, why]) => {
  const run = await start([{}, {}]);
  await end({ code: 0 });
  await end(exit);
  expect([run.result, ...run.said.slice(-2)]).toEqual([
    { code: 1 },
    expect.stringContaining(why),
    '1 done, 1 failed; the same command runs those that are not done',
  ]);
  const again = await start([{}, {}]);
  await end({ code: 0 });
  expect([again.said[0].split(';')[0], again.result]).toEqual(['2 jobs, resuming with 1 already done', { code: 0 }]);
});

test("stops a job at the job's own line", async () => {
  const run = await start([{ maxMemoryBytes: MiB }]);
  await pass(2000);
  expect([run.result, jobs.map(({ deeds }) => deeds)]).toEqual([{ code: 1 }, [['stop']]]);
});

test('is alone on the machine, suspends its jobs with itself, and stops them on the first signal', async () => {
  const run = await start([{}], { timeoutMs: 0 });
  const message = `another batch is running (process ${process.pid}); wait for it, or quit it`;
  expect((await start([{}])).result).toMatchObject({ exitCode: 77, message });
  process.emit('SIGTSTP', 'SIGTSTP');
  await pass(0);
  expect([suspend.mock.calls, run.display.clear.mock.calls, run.result]).toEqual([[[jobs]], [[]], undefined]);
  for (const name of ['SIGHUP', 'SIGQUIT']) process.emit(name, name);
  await pass(0);
  expect([run.result, jobs[0].deeds]).toEqual([{ signal: 'SIGHUP' }, ['stop']]);
  expect([readLeases(box.home), process.listeners('SIGHUP')]).toEqual([[], []]);
});

test('the time to give up counts from when its last job ran', async () => {
  const run = await start([{}, {}], { timeoutMs: 3000 }, 2);
  box.publish(lit('RED', 'cpu'));
  await pass(12_000);
  await end({ code: 0 });
  await pass(2000);
  expect(run.result).toBeUndefined();
  await pass(1000);
  expect([run.result, run.said.at(-2)]).toEqual([
    { code: 75 },
    expect.stringMatching(/^giving up after holding for 3 s: .*RED/),
  ]);
});

test('inside a job, takes no lease of the machine', async () => {
  const outer = jobLease({ holder: ownInstanceId() });
  await transact(box.home, ({ leases }) => leases.push(outer));
  vi.stubEnv('MAC_PRESSURE_RUN', outer.id);
  await start([{}]);
  expect([jobs.length, readLeases(box.home).length]).toEqual([1, 1]);
  await end({ code: 0 });
});
