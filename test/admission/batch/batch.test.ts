import { stripVTControlCharacters } from 'node:util';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { startAttempt } from '../../../src/admission/batch/attempt.ts';
import { Batch } from '../../../src/admission/batch/batch.ts';
import { watchForKills } from '../../../src/admission/batch/kills.ts';
import { readSample } from '../../../src/admission/job/watchdog.ts';
import { privateLedger } from '../../../src/admission/ledger.ts';
import { plainDisplay, terminalDisplay } from '../../../src/cli/views/batch-display.ts';
import { meterLines } from '../../../src/cli/views/batch-meter.ts';
import { GiB, MiB } from '../../../src/core/units.ts';
import { logEvent, logTargets } from '../../../src/store/event-log.ts';
import { tryReadText } from '../../../src/store/files.ts';
import { sandbox } from '../../support/sandbox.ts';
import { slowTest } from '../../support/slow.ts';
import { until } from '../../support/until.ts';
import { CONFIG, lit, machine, roomWith } from '../builders.ts';

const modest = machine({ availableBytes: 5 * GiB });
const red = machine({}, lit('RED'));

/** A batch whose jobs are pretended, and end when they are told to. */
function pretend(jobs, { policy, stages = {}, rerun, transact = privateLedger() } = {}) {
  const { home } = sandbox();
  const said = [];
  const attempts = {};
  const progress = {
    stageOf: (index) => stages[index],
    mark: (index, stage) => Object.assign(stages, { [index]: stage }),
    logPath: (index) => `/logs/${index}`,
  };
  function start({ name }, handle, options) {
    if (name === 'no log') throw new Error('disk full');
    // It takes TERM for a request to leave quietly.
    const leave = () => Object.assign(process, { exit: { code: 0 } });
    const process = { leftRunning: () => [], stop: leave, interrupt: leave };
    const check = async () => Object.assign(handle.lease, { heldBytes: GiB });
    attempts[name] = {
      process,
      handle,
      say: options.say,
      watchdog: { peakBytes: 100 * MiB, check },
      kills: watchForKills(home, '/dev/null'),
      log: { isWhole: async () => name !== 'cut log' },
    };
    return attempts[name];
  }
  const list = jobs.map((job) => ({ cwd: '/', argv: ['tool', job.name ?? job], name: job, ...(job.name && job) }));
  const config = { ...CONFIG, batch: { ...CONFIG.batch, ...policy } };
  const batch = new Batch(list, { home, config, progress, rerun, transact, start, say: (text) => said.push(text) });
  return {
    home,
    batch,
    stages,
    attempts,
    leases: () => transact(({ leases }) => leases),
    end: (name, exit) => Object.assign(attempts[name].process, { exit }),
    /** Returns what it said. */
    async tick(second, conditions = modest) {
      await batch.tick({ table: [], conditions }, second * 1000);
      return said.splice(0);
    },
  };
}

test('ramps up to its cap, refills, and skips what was done before', async () => {
  const it = pretend(['z', 'a', 'b', 'c', 'd'], { stages: { 0: 'done' } });
  const said = [await it.tick(0), await it.tick(9), await it.tick(10), await it.tick(20), await it.tick(30)];
  expect(said).toEqual([['a: started'], [], ['b: started'], ['c: started'], []]);
  it.attempts.b.say('paused');
  it.end('b', { code: 0 });
  expect(await it.tick(31)).toEqual(['b: paused', 'b: done in 21 s, peak 100 MiB', 'd: started']);
  expect(it.stages).toEqual({ 0: 'done', 1: 'started', 2: 'done', 3: 'started', 4: 'started' });
  expect((await it.leases()).map(({ label }) => label)).toEqual(['batch: a', 'batch: c', 'batch: d']);
});

test('the time under Ctrl-Z does not count towards a deadline', async () => {
  const it = pretend([{ name: 'a', deadlineMs: 4000 }]);
  await it.tick(0);
  await it.batch.markSuspended();
  for (const second of [60, 63]) await it.tick(second);
  expect(it.attempts.a.process.exit).toBeUndefined();
  await it.tick(64);
  expect(await it.tick(65)).toEqual([expect.stringContaining('past its deadline')]);
});

test('a job whose output was lost is not done', async () => {
  const it = pretend(['cut log']);
  await it.tick(0);
  it.end('cut log', { code: 0 });
  expect(await it.tick(1)).toEqual([expect.stringContaining('exit 0, and its log could not be written')]);
  expect([it.batch.count('half-done'), it.stages]).toEqual([1, { 0: 'started' }]);
});

test('reserves what the same command or prompt took before', async () => {
  const same = (name, prompt) => ({ name, argv: ['claude'], prompt });
  const it = pretend([same('a', 'x'), same('b', 'x'), same('c', 'y')]);
  await it.tick(0);
  it.end('a', { code: 0 });
  for (const second of [1, 11]) await it.tick(second);
  expect((await it.leases()).map(({ expectedBytes }) => expectedBytes / MiB)).toEqual([110, 512]);
});

test.for([
  [machine({ ramBytes: 8 * GiB, availableBytes: 1499 * MiB }), 'under 1.5 GiB would remain (1.5 GiB available)'],
  [machine({ load1: 9 }, lit('YELLOW', 'cpu')), 'load is 9.0, above 2 times 4 cores'],
  [machine({}, lit('RED', 'disk')), 'the light is RED (disk is strained)'],
  [machine(null), 'memory cannot be measured'],
  [red, 'memory is RED'],
])('holds, says so once, and goes on, case %#', async ([conditions, why]) => {
  const it = pretend(['a']);
  expect([await it.tick(1, conditions), await it.tick(2, conditions)]).toEqual([[`holding: ${why}`], []]);
  expect(it.batch.hold).toMatchObject({ text: why, since: 1000 });
  expect([await it.tick(3), it.batch.hold]).toEqual([['a: started'], undefined]);
});

slowTest('a job of unknown size reserves only what it has taken, after a level minute', async () => {
  const { home, userHome } = sandbox();
  const progress = { stageOf: () => undefined, mark: () => undefined, logPath: () => `${userHome}/log` };
  const options = { home, config: CONFIG, progress, transact: privateLedger(), start: startAttempt, say: () => {} };
  const batch = new Batch([{ name: 'a', cwd: userHome, argv: ['sleep', '60'] }], options);
  onTestFinished(() => batch.quit(0));
  const tick = () => batch.tick({ ...readSample(home), conditions: modest }, 0);
  await tick();
  const [{ handle, watchdog }] = batch.running;
  await tick();
  vi.setSystemTime(Date.now() + 60_000);
  onTestFinished(() => vi.useRealTimers());
  await tick();
  expect(handle.lease.expectedBytes).toBe(Math.round(1.1 * watchdog.peakBytes));
});

slowTest("the watchdog's look tells which processes are the job's", async () => {
  const { home, userHome } = sandbox();
  const progress = { stageOf: () => undefined, mark: () => undefined, logPath: () => `${userHome}/log` };
  const options = { home, config: CONFIG, progress, transact: privateLedger(), start: startAttempt, say: () => {} };
  const batch = new Batch([{ name: 'a', cwd: userHome, argv: ['sh', '-c', 'sleep 60 & echo $! >pid; wait'] }], options);
  onTestFinished(() => batch.quit(0));
  const tick = () => batch.tick({ ...readSample(home), conditions: modest }, 0);
  const readPid = () => Number(tryReadText(`${userHome}/pid`));
  await tick();
  await until('its child', readPid);
  await tick();
  logTargets(home, [{ pid: readPid() }]);
  expect(batch.running[0].kills.find(false)).toBe('mac-pressure ended a process of it');
});

test('the default floors shrink on a small machine', async () => {
  expect(await pretend(['a']).tick(0, machine({ ramBytes: GiB, availableBytes: 300 * MiB }))).toEqual(['a: started']);
});

test('holds when no lease can be taken', async () => {
  const it = pretend(['a'], { transact: () => Promise.reject(new Error('disk full')) });
  expect(await it.tick(0)).toEqual(['holding: no lease can be taken: disk full']);
});

test('goes to the back of the queue when it has waited as long as a run may', async () => {
  const it = pretend(['a']);
  const leaseIdsAt = async (second) => {
    await it.tick(second, machine({}, lit('RED', 'cpu')));
    return (await it.leases()).map(({ id }) => id);
  };
  const first = await leaseIdsAt(5);
  expect(await leaseIdsAt(605)).toEqual(first);
  expect(await leaseIdsAt(606)).toEqual([expect.not.stringMatching(first[0])]);
});

test.for([red, machine({ availableBytes: MiB }), machine({ load1: 99 })])(
  "others' load holds the next job, and ends none, case %#",
  async (conditions) => {
    const it = pretend(['a', 'b']);
    await it.tick(0);
    for (const second of [10, 60, 600]) await it.tick(second, conditions);
    expect([it.attempts.a.process.exit, it.attempts.b]).toEqual([undefined, undefined]);
    expect(await it.tick(601)).toEqual(['b: started']);
  },
);

test.for([
  [undefined, 1, 'half-done'],
  [true, 3, 'failed'],
])('a job that its watchdog stops is repeated only if it says so (%s)', async ([isRepeatable, starts, state]) => {
  const it = pretend([{ name: 'a', isRepeatable }]);
  const said = [];
  for (const second of [0, 1, 2, 3, 4]) {
    said.push(...(await it.tick(second)));
    it.attempts.a.watchdog.stoppedFor = 'its line';
    it.end('a', { code: 0 });
  }
  expect(said.filter((text) => text === 'a: started')).toHaveLength(starts);
  expect([it.batch.entries[0].state, it.stages]).toEqual([state, { 0: 'started' }]);
});

test('a stopped job is not retried while a step of it still runs', async () => {
  const it = pretend([{ name: 'a', isRepeatable: true }]);
  await it.tick(0);
  it.attempts.a.watchdog.stoppedFor = 'the floor';
  it.attempts.a.process.leftRunning = () => [{ pid: 7 }];
  it.end('a', { signal: 'SIGKILL' });
  expect(await it.tick(1)).toEqual(['a: failed: stopped; output in /logs/0']);
});

test.for([
  [{ code: 3 }, 'exit 3'],
  [{ signal: 'SIGKILL' }, 'killed by SIGKILL'],
  [{ startError: 'ENOENT' }, 'tool could not be started (ENOENT)'],
])('does not retry %j', async ([exit, why]) => {
  const it = pretend(['a']);
  await it.tick(0);
  it.end('a', exit);
  expect(await it.tick(1)).toEqual([`a: failed: ${why}; output in /logs/0`]);
});

test.for([
  [128, 'failed'],
  [134, 'started'],
  [137, 'started'],
  [143, 'started'],
  [255, 'failed'],
])('a job whose shell reports a killed command is half-done: exit %i leaves it %s', async ([code, stage]) => {
  const it = pretend(['a']);
  await it.tick(0);
  it.end('a', { code });
  await it.tick(1);
  expect(it.stages).toEqual({ 0: stage });
});

test.for([
  [2, 'half-done', 'started'],
  [0, 'done', 'done'],
])('after a kill on the machine, a job that exits with %i is %s', async ([code, state, stage]) => {
  const it = pretend(['a']);
  await it.tick(0);
  logEvent(it.home, 'emergency-stop', 'of another job');
  it.end('a', { code });
  await it.tick(1);
  expect([it.batch.entries[0].state, it.stages]).toEqual([state, { 0: stage }]);
});

test.for([0, 2])('a job whose member we signalled is half-done, though it exits with %i', async (code) => {
  const it = pretend(['a']);
  await it.tick(0);
  it.attempts.a.kills.see([7]);
  await it.tick(1);
  logTargets(it.home, [{ pid: 7 }]);
  it.end('a', { code });
  expect(await it.tick(2)).toEqual([expect.stringContaining('mac-pressure ended a process of it')]);
  expect([it.batch.entries[0].state, it.stages]).toEqual(['half-done', { 0: 'started' }]);
});

test('fails a job at its deadline, says so, and does not repeat it', async () => {
  const it = pretend([{ name: 'a', deadlineMs: 5000 }]);
  const said = [await it.tick(1), await it.tick(5), await it.tick(6), await it.tick(7)];
  expect(said).toEqual([['a: started'], [], [], ['a: failed: past its deadline; output in /logs/0']]);
  expect([it.batch.entries[0].state, it.stages]).toEqual(['half-done', { 0: 'started' }]);
});

test('neither a pause nor a sleep of the machine counts towards a deadline', async () => {
  const it = pretend([{ name: 'a', deadlineMs: 15_000 }]);
  await it.tick(0);
  it.attempts.a.handle.lease.state = 'paused';
  for (const second of [9, 18]) await it.tick(second);
  it.attempts.a.handle.lease.state = 'running';
  await it.tick(9000);
  expect(it.attempts.a.process.exit).toBeUndefined();
});

test('a job that cannot be given a log fails alone', async () => {
  const it = pretend(['a', 'no log']);
  await it.tick(0);
  expect(await it.tick(10)).toEqual(['no log: failed: not started (disk full)']);
  expect([it.batch.count('running'), (await it.leases()).length]).toEqual([1, 1]);
});

test.for([
  [undefined, ['half-done', 'pending', 'pending']],
  [true, ['pending', 'pending', 'pending']],
])('resumes a job that was cut short only if it or the caller says so (--rerun: %s)', ([rerun, states]) => {
  const stages = { 0: 'started', 1: 'started', 2: 'failed' };
  const it = pretend(['a', { name: 'b', isRepeatable: true }, 'c'], { stages, rerun });
  expect(it.batch.entries.map(({ state }) => state)).toEqual(states);
});

test('quitting stops every job, keeps one that had just ended, and frees every lease', async () => {
  const it = pretend(['a', 'b', 'c']);
  for (const second of [0, 10]) await it.tick(second);
  await it.tick(20, machine({ load1: 9 }));
  it.end('a', { code: 0 });
  await it.batch.quit(21_000);
  expect(it.batch.entries.map(({ state }) => state)).toEqual(['done', 'half-done', 'pending']);
  expect([await it.leases(), it.attempts.b.process.exit]).toEqual([[], { code: 0 }]);
});

describe('the meter', () => {
  async function busyView() {
    const it = pretend(['a', 'b', 'c', 'd', 'e'], { stages: { 0: 'done' } });
    for (const second of [0, 10]) await it.tick(second);
    it.end('b', { code: 1 });
    await it.tick(22, machine({ load1: 9 }));
    return {
      batch: it.batch,
      room: roomWith({ ramBytes: 10 * GiB, availableBytes: 5 * GiB }),
      policy: CONFIG.batch,
      now: 22_000,
    };
  }
  const size = { rows: 24, columns: 80 };

  test('shows RAM, our share, the stop line, load and each job', async () => {
    expect(meterLines(await busyView(), size)).toEqual([
      'RAM  [============###            |   ] 50% used, ours 1.0 GiB, hold at 90%',
      'load 1.0 on 4 cores, hold above 8',
      'jobs 1 done, 1 failed, 1 running, 2 pending',
      'holding: load is 9.0, above 2 times 4 cores',
      '  a                        done',
      '  b                        failed',
      '  c                        running    1.0 GiB    12 s',
      '  d                        pending',
      '  e                        pending',
    ]);
  });

  test('fits a small terminal, a small machine and a blind one', async () => {
    const view = await busyView();
    expect(meterLines(view, { rows: 6, columns: 5 })).toEqual(['RAM ', 'load', 'jobs', 'hold', '  b ', '  c ']);
    expect(meterLines(view, { rows: 1, columns: 5 })).toEqual(['RAM ']);
    const small = roomWith({ ramBytes: 2000 * MiB, availableBytes: 1500 * MiB, load1: undefined });
    expect(meterLines({ ...view, room: small }, size).slice(0, 2)).toEqual([
      'RAM  [########               |       ] 25% used, ours 1.0 GiB, hold at 75%',
      'load unknown on 4 cores, hold above 8',
    ]);
    expect(meterLines({ ...view, room: undefined }, size).slice(0, 2)).toEqual([
      'RAM  not measured',
      expect.stringMatching(/^jobs/),
    ]);
  });

  function recorded(makeDisplay, output) {
    const written = [];
    const write = (text) => written.push(text.replace(/\d\d:\d\d:\d\d/, 'TIME'));
    return [makeDisplay({ write, ...output }), written];
  }

  test('fits a terminal, and is drawn again below each line of news', async () => {
    const [display, written] = recorded(terminalDisplay, { rows: 3, columns: 5 });
    const view = await busyView();
    display.show(view);
    display.say('news');
    display.show(view);
    display.clear();
    const text = stripVTControlCharacters(written.join(''));
    expect(text).toBe('RAM \nload\nTIME news\nRAM \nload\n');
  });

  test('is a plain line every 30 s in a pipe', async () => {
    const [display, written] = recorded(plainDisplay);
    const view = await busyView();
    for (const now of [5, 29_000]) display.show({ ...view, now });
    display.say('news');
    display.show({ ...view, now: 30_005, room: undefined });
    const counts = '1 done, 1 failed, 1 running, 2 pending';
    expect(written).toEqual([
      `TIME RAM 50% used, ours 1.0 GiB, hold at 90%; load 1.0 on 4 cores, hold above 8; ${counts}\n`,
      'TIME news\n',
      `TIME RAM not measured; ${counts}\n`,
    ]);
  });
});
