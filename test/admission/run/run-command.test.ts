import { writeFileSync } from 'node:fs';
import { afterEach, expect, vi } from 'vitest';
import { transact } from '../../../src/admission/ledger.ts';
import { commandKey, learnedBytes } from '../../../src/admission/peaks.ts';
import { readQueue } from '../../../src/admission/queue.ts';
import { runCommand } from '../../../src/admission/run/run-command.ts';
import { hasTerminal, say } from '../../../src/admission/run/streams.ts';
import { loadConfig } from '../../../src/host/config.ts';
import { ownBirth, readProcess } from '../../../src/host/process/identity.ts';
import { GiB, MiB } from '../../../src/model/units.ts';
import { slowTest } from '../../support/slow.ts';
import { until } from '../../support/until.ts';
import { jobLease, lit } from '../builders.ts';
import { waiter, workshop } from '../real-processes.ts';

vi.mock('../../../src/admission/run/streams.ts', () => ({
  say: vi.fn(),
  hasTerminal: vi.fn(),
  inheritedStreams: () => 'ignore',
}));

afterEach(() => {
  vi.resetAllMocks();
  vi.unstubAllEnvs();
});

const argvOf = (box, script) => ['sh', '-c', `cd '${box.userHome}'; ${script}`];
const learned = (box, script) => learnedBytes(box.home, commandKey(box.home, process.cwd(), argvOf(box, script)));
const isInOurGroup = (pid) => readProcess(pid).pgid === readProcess(process.pid).pgid;

async function run(box, script, request) {
  return runCommand(box.home, (await loadConfig(box.home)).run, { argv: argvOf(box, script), ...request });
}

slowTest('holds a lease while it runs, and learns the peak of a success only', async () => {
  const box = workshop();
  const result = run(box, waiter('job'), { memoryBytes: GiB });
  expect(isInOurGroup(await box.pidIn('job'))).toBe(false);
  const entry = await until('a look', () => readQueue(box.home).find(({ heldBytes }) => heldBytes > 0));
  expect(entry).toMatchObject({ state: 'running', pid: process.pid, expectedBytes: GiB });
  expect(entry.label).toMatch(/^run in \S/);
  writeFileSync(box.path('job.go'), '');
  expect(await result).toEqual({ code: 0, wasStopped: false });
  expect(learned(box, waiter('job'))).toBeGreaterThan(0);
  expect([readQueue(box.home), say.mock.calls, process.listeners('SIGHUP'), process.listeners('SIGTSTP')]).toEqual([
    [],
    [],
    [],
    [],
  ]);

  box.writeConfig(box.read('.mac-pressure/config.yaml').replace('"1MB"', '"1GB"'));
  expect(await run(box, 'exit 3')).toEqual({ code: 3, wasStopped: false });
  expect(learned(box, 'exit 3')).toBeUndefined();
});

slowTest.for([
  [{ minAvailable: '9000GiB', timeout: '1s' }, undefined, /^not admitted within 1 s: under 9000 GiB would remain/],
  [{ minAvailable: '9000GiB' }, 0, /^not admitted within 0 s/],
])('gives up its place when it is not admitted, case %#', async ([limits, timeoutMs, why]) => {
  const box = workshop({ run: limits });
  expect((await run(box, 'echo > ran', { timeoutMs })).notAdmitted).toMatch(why);
  expect([readQueue(box.home), box.read('ran')]).toEqual([[], '']);
});

slowTest('reports an emergency stop', async () => {
  const box = workshop({ run: { defaultMemory: '1GB' } });
  const script = `trap 'exit 0' TERM; ${waiter('job')}`;
  expect(await run(box, script, { maxMemoryBytes: 1 })).toMatchObject({ wasStopped: true });
  expect(say).toHaveBeenCalledWith(expect.stringContaining('emergency stop'));
  expect(learned(box, script)).toBeUndefined();
});

slowTest('without a ledger, heeds the light alone', async () => {
  const box = workshop({ run: { minAvailable: '9000GiB' } });
  writeFileSync(box.home.state, '');
  expect(await run(box, 'true')).toEqual({ code: 0, wasStopped: false });
  expect(say.mock.calls).toEqual([
    [`cannot take a lease in ${box.home.root} (ENOTDIR), so waiting on the light alone`],
  ]);
  box.publish(lit('RED'));
  expect((await run(box, 'true', { timeoutMs: 300 })).notAdmitted).toContain('RED');
  expect(say.mock.calls.filter(([text]) => text.startsWith('cannot take'))).toHaveLength(2);
});

slowTest('inside a job, starts at once in its group, with no lease', async () => {
  const box = workshop();
  const outer = jobLease({ holder: ownBirth(), expectedBytes: MiB });
  await transact(box.home, ({ leases }) => leases.push(outer));
  vi.stubEnv('MAC_PRESSURE_RUN', outer.id);
  box.publish(lit('RED'));
  const result = run(box, waiter('job'), { timeoutMs: 0 });
  expect(isInOurGroup(await box.pidIn('job'))).toBe(true);
  expect(readQueue(box.home)).toHaveLength(1);
  writeFileSync(box.path('job.go'), '');
  expect((await result).code).toBe(0);
});

slowTest.for([false, true])('hands on signals that were sent to us alone (terminal: %s)', async (isOnTerminal) => {
  const box = workshop();
  hasTerminal.mockReturnValue(isOnTerminal);
  const child = `sh -c "trap 'echo child >> heard; exit' USR2 HUP; ${waiter('child').replaceAll('$', '\\$')}" &`;
  const result = run(box, `trap 'echo usr2 >> heard' USR2; trap 'wait; exit 9' HUP; ${child} ${waiter('job')}`);
  await box.pidIn('child');
  expect(isInOurGroup(await box.pidIn('job'))).toBe(isOnTerminal);
  process.kill(process.pid, 'SIGUSR2');
  await until('USR2', () => box.read('heard').includes('usr2'));
  process.kill(process.pid, 'SIGHUP');
  expect([(await result).code, box.read('heard')]).toEqual([9, 'usr2\nchild\n']);
});
