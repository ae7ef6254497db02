import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { GiB } from '../../src/core/units.ts';
import { Pipeline } from '../../src/monitor/pipeline.ts';
import { BuiltinEngine } from '../../src/rules/engine/engine.ts';
import { loadOverShipped } from '../../src/rules/parser/load.ts';
import { memoryAt, ruleFor } from '../support/monitor.ts';
import { parseRules } from '../support/rules.ts';
import { sandbox } from '../support/sandbox.ts';
import { MACHINE, START } from '../support/ticks.ts';
import { alertOn } from '../verdict/blame.ts';

const NO_SILENCES = { snoozed: [], kept: [] };

function hogWith(pid) {
  const size = { cpuSeconds: 1, memoryBytes: 12 * GiB };
  return {
    pid,
    ppid: 1,
    uid: MACHINE.uid,
    startedAt: 1,
    name: 'hog',
    identity: `b-n-${pid}-1-e`,
    kind: 'other',
    ...size,
  };
}

/** A machine whose process table is only read when the pipeline asks for it. */
function machineWith(processes, statePath = undefined) {
  const machine = { at: START, usedPercent: 40, processes, scans: 0, wasLit: [], lights: [] };
  const snapshot = (sections) => ({ v: 1, at: machine.at, host: MACHINE, ...sections });
  const source = {
    kind: 'live',
    async read(isLit) {
      machine.at += 2000;
      machine.wasLit.push(isLit);
      return [snapshot({ memory: memoryAt(machine.usedPercent) })];
    },
    async scan() {
      machine.scans += 1;
      return snapshot({ processes: machine.processes, sessions: [] });
    },
  };
  const builtin = new BuiltinEngine(parseRules({ 'test.conf': ruleFor('RED').replace('> 0', '> 90') }), 'linux');
  const feed = (sample) => {
    machine.lights.push(sample.charts['mac_pressure.light'].light);
    builtin.feed(sample);
  };
  const pipeline = new Pipeline(source, { feed, report: () => builtin.report() }, statePath);
  const turn = async (isTick = true, silences = NO_SILENCES) => (await pipeline.turn(isTick, silences)).verdict;
  return Object.assign(machine, { turn, pipeline });
}

async function litMachine(processes, statePath = undefined) {
  const machine = machineWith(processes, statePath);
  await machine.turn();
  machine.usedPercent = 97;
  return Object.assign(machine, { firstLit: await machine.turn() });
}

test('the first lit verdict has its culprit, from one scan, and the light is charted a sample later', async () => {
  const machine = await litMachine([hogWith(process.pid)]);
  expect(machine.firstLit).toMatchObject({ light: 'RED', culprits: [{ processes: [{ pid: process.pid }] }] });
  await machine.turn();
  expect(machine).toMatchObject({ scans: 1, wasLit: [false, false, true], lights: [3, 0, 2] });
});

test('a stall that a new monitor takes over is blamed on what is held from its first verdict', async () => {
  const builtin = new BuiltinEngine(loadOverShipped(), 'linux');
  const report = () => ({ engine: 'builtin', alerts: [...builtin.report().alerts, alertOn('stall', 'memory')] });
  const snapshot = { v: 1, at: START, host: MACHINE, memory: memoryAt(85), processes: [hogWith(7)], sessions: [] };
  const source = { kind: 'live', read: async () => [snapshot] };
  const { verdict } = await new Pipeline(source, { feed: (one) => builtin.feed(one), report }).turn(true, NO_SILENCES);
  expect(verdict.culprits).toMatchObject([{ processes: [{ pid: 7 }] }]);
});

test('a culprit that has exited leaves the next verdict', async () => {
  const machine = await litMachine([hogWith(spawnSync('true').pid)]);
  machine.processes = [];
  expect((await machine.turn()).culprits.flatMap(({ processes }) => processes)).toEqual([]);
});

test('a snooze or a keep takes effect between two ticks, without a new sample', async () => {
  const hog = hogWith(process.pid);
  const machine = await litMachine([hog]);
  const snoozed = [{ alert: 'mac_pressure_test', until: START + 60_000, light: 'RED' }];
  expect(await machine.turn(false, { snoozed, kept: [] })).toMatchObject({ light: 'GREEN', silenced: { snoozed } });

  expect(machine.firstLit.culprits[0].fix.killWithConsent).toBe(true);
  const kept = [{ pid: hog.pid, startedAt: 9, name: 'sh', identity: `b-n-${hog.pid}-1-before` }];
  const { silenced, culprits } = await machine.turn(false, { snoozed: [], kept });
  expect(silenced.kept).toEqual([{ pid: hog.pid, startedAt: 1, name: 'hog', identity: hog.identity }]);
  expect(culprits.filter(({ fix }) => fix.killWithConsent)).toEqual([]);
  expect(machine.lights).toHaveLength(2);
});

test("a culprit's id and what was learnt of its growth survive a restart", async () => {
  const { home } = sandbox();
  const savedBy = ({ pipeline }) => {
    pipeline.save();
    return JSON.parse(readFileSync(home.monitorState, 'utf8')).signals.machine;
  };
  const untaught = savedBy(machineWith([], home.monitorState));
  const first = await litMachine([hogWith(process.pid)], home.monitorState);
  const learnt = savedBy(first);
  expect(learnt).not.toEqual(untaught);

  const second = machineWith([hogWith(process.pid)], home.monitorState);
  expect(savedBy(second)).toEqual(learnt);
  Object.assign(second, { at: first.at + 10_000, usedPercent: 97 });
  await second.turn();
  expect((await second.turn()).culprits[0].id).toBe(first.firstLit.culprits[0].id);
});
