import { setImmediate as settled } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { GiB } from '../../src/core/units.ts';
import { awaitExits } from '../../src/process/end/terminate.ts';
import { Sweep } from '../../src/protect/sweep.ts';
import { Signals } from '../../src/signals/signals.ts';
import { readEvents } from '../../src/store/event-log.ts';
import { Judge } from '../../src/verdict/judge.ts';
import { factsOf, fakeKernel, IGNORES_TERM } from '../process/end/fake-kernel.ts';
import { sandbox } from '../support/sandbox.ts';
import { agent, child, observe } from '../support/snapshots.ts';
import { alertOn, RAM, RECOVERING_RAM } from '../verdict/blame.ts';

const PROCESSES = [
  { pid: 10, owner: 4, kind: 'test', gib: 2 },
  { pid: 11, owner: 3, kind: 'search', cores: 1 },
  { pid: 12, owner: 4, kind: 'server', gib: 3, cores: 1 },
  { pid: 13, owner: 4, kind: 'test', gib: 3, detached: true },
  agent(5),
  child(14, 5, { kind: 'test', gib: 3 }),
].map((process) => ({ ...process, pgid: process.pid, identity: factsOf(process.pid).identity }));

const NOTHING_SEEN = {
  processes: [],
  protectedPids: new Set(),
  keptPids: new Set(),
  pipes: [],
  namedPipesOf: () => [],
  argvOf: () => [],
  mayHandleTerm: () => false,
  terminalOf: () => undefined,
  prepareForSaves: async () => awaitExits,
};
const [TEST] = PROCESSES;
const PIPED = {
  processes: [TEST, { pid: 20, name: 'python3', kind: 'other' }].map((one) => ({ ...one, ppid: 1 })),
  pipes: [10, 20].map((pid) => ({ pid, pipe: 'a', isInput: pid === 20 })),
};

/** Three ticks, of which the second comes while the first one's signals are waited for. */
async function sweep(alerts, { isOn = true, snoozed = [], kept = [], facts = {}, seen = {}, ...sections } = {}) {
  const kernel = fakeKernel({ ...Object.fromEntries(PROCESSES.map(({ pid }) => [pid, {}])), ...facts });
  const deeds = [];
  const { home } = sandbox();
  const tell = (deed) => deeds.push(deed);
  const look = async () => ({ ...NOTHING_SEEN, ...seen });
  const step = new Sweep({ home, isOn: () => isOn, tell, onFault: expect.unreachable }, kernel, look);
  const observation = observe(new Signals(), { processes: PROCESSES, kept, ...sections });
  const report = { engine: 'builtin', alerts };
  const verdict = new Judge().judge(observation, report, { source: 'live', silences: { snoozed, kept } });
  for (const pause of [undefined, settled, settled]) {
    step.onTick({ observation, report, verdict });
    if (pause) await pause();
  }
  return { blows: kernel.blows().map((blow) => blow.replace(' at 0', '')), deeds, events: readEvents(home) };
}

test.each([
  ['memory is short', [RAM], {}, ['TERM 10', 'TERM 11']],
  ['they hold memory', [alertOn('leftovers', 'memory')], {}, ['TERM 10', 'TERM 11']],
  ['one burns CPU', [alertOn('leftovers', 'cpu')], {}, ['TERM 11']],
  ['one is kept', [RAM], { kept: [PROCESSES[0]] }, ['TERM 11']],
  ["one's PID is another's by now", [RAM], { facts: { 10: { stamp: 200 } } }, ['TERM 11']],
  ['other work reads one', [RAM], { seen: PIPED }, ['TERM 11']],
  ['one has been taken into use', [RAM], { seen: { processes: [{ ...TEST, kind: 'server' }] } }, ['TERM 11']],
  ['the light is GREEN', [], {}, []],
  ['memory is recovering', [RECOVERING_RAM], {}, []],
  ['the alert is snoozed', [RAM], { snoozed: [{ alert: RAM.name, until: Number.MAX_VALUE }] }, []],
  ['the disk is full', [alertOn('disk', 'disk')], {}, []],
  ['the kernel leaks', [alertOn('kernel_memory', 'memory')], {}, []],
  ['tasks stall with room', [alertOn('stall', 'memory')], { memory: { usedBytes: GiB, availableBytes: 15 * GiB } }, []],
])('when %s', async (_, alerts, options, expected) => {
  const { blows, deeds } = await sweep(alerts, options);
  expect(blows).toEqual(expected);
  expect(deeds.map(({ details }) => details.ended)).toEqual(expected.length > 0 ? [expected.length] : []);
});

test('on RED, one that ignores TERM has a second, and the person is told what went and why', async () => {
  const { blows, deeds } = await sweep([{ ...RAM, status: 'CRITICAL' }], { facts: { 10: IGNORES_TERM } });
  expect(blows).toEqual(['TERM 10', 'TERM 11', 'KILL 10 at 1000']);
  expect(deeds).toMatchObject([
    { type: 'swept', text: expect.stringMatching(/^Ended node worker 10 .*It is bad/), notice: { urgency: 'passing' } },
  ]);
});

test('short of RED, a test that tears down only on Ctrl-C gets that first', async () => {
  const facts = { 10: { on: { SIGINT: (kernel) => kernel.table.delete(10) } } };
  const { blows, deeds } = await sweep([RAM], { facts, seen: { processes: [TEST], catchesInterrupt: () => true } });
  expect([blows, deeds[0].details.ended]).toEqual([['INT 10', 'TERM 11'], 2]);
});

test('its targets are logged, by which a batch knows that its job was cut short', async () => {
  expect((await sweep([RAM])).events[0]).toMatchObject({ type: 'signalled', pids: [10, 11] });
  expect((await sweep([RAM], { isOn: false })).events).toEqual([]);
});

test('with protect off, each group is logged once, and nothing is signalled', async () => {
  const { blows, deeds } = await sweep([RAM], { isOn: false });
  expect(blows).toEqual([]);
  expect(deeds).toMatchObject([
    { type: 'swept', isDry: true, details: { freedBytes: 2 * GiB } },
    { type: 'swept', isDry: true },
  ]);
});

test.each([
  ['soon after', 2000, []],
  ['half a minute later', 30_000, ['TERM 10 at 0']],
  ['after the clock was set back', -3_600_000, ['TERM 10 at 0']],
])('one that was in use, and is no longer, %s', async (_, laterMs, expected) => {
  const kernel = fakeKernel({ 10: {} });
  const looks = [PIPED];
  const surroundings = { home: sandbox().home, isOn: () => true, tell() {}, onFault: expect.unreachable };
  const step = new Sweep(surroundings, kernel, async () => ({ ...NOTHING_SEEN, ...looks.pop() }));
  const observation = observe(new Signals(), { processes: [TEST] });
  const report = { engine: 'builtin', alerts: [RAM] };
  const verdict = new Judge().judge(observation, report, { source: 'live', silences: { snoozed: [], kept: [] } });
  for (const at of [verdict.at, verdict.at + laterMs]) {
    step.onTick({ observation, report, verdict: { ...verdict, at } });
    await settled();
  }
  expect(kernel.blows()).toEqual(expected);
});

test.each([
  ['protect is switched off', (state) => Object.assign(state, { isOn: false })],
  ['it is kept', (state) => state.seen.protectedPids.add(10)],
])('nothing is ended if %s during the look', async (_, change) => {
  const kernel = fakeKernel({ 10: {} });
  const state = { isOn: true, seen: { ...NOTHING_SEEN, protectedPids: new Set() } };
  const surroundings = { home: sandbox().home, isOn: () => state.isOn, tell() {}, onFault: expect.unreachable };
  const observation = observe(new Signals(), { processes: [TEST] });
  const report = { engine: 'builtin', alerts: [RAM] };
  const verdict = new Judge().judge(observation, report, { source: 'live', silences: { snoozed: [], kept: [] } });
  new Sweep(surroundings, kernel, async () => state.seen).onTick({ observation, report, verdict });
  change(state);
  await settled();
  expect(kernel.blows()).toEqual([]);
});
