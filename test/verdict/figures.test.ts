// Random machines are watched, and each figure that is then told is held against what really happened.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sumOf } from '../../src/core/lists.ts';
import { formatBytes, formatDuration, GiB, MiB } from '../../src/core/units.ts';
import { sessionUsage } from '../../src/sessions/usage.ts';
import { Signals } from '../../src/signals/signals.ts';
import { Judge } from '../../src/verdict/judge.ts';
import { agent, child, observe, snapshotAt, T0 } from '../support/snapshots.ts';
import { alertOn, culpritsFor, RAM, SHOP } from './blame.ts';

const SIZE = /: ([\d.]+ [KMG]iB)(?:, up ([\d.]+ [KMG]iB) in ([\d.]+ \w+))?/;
const DOCKER = alertOn('docker_memory', 'docker');

/** Mostly a scan's usual pace, and sometimes a sleep. */
const anyGaps = fc.array(fc.constantFrom(1, 2, 4, 10, 10, 28, 28, 200, 1500), {
  minLength: 2,
  maxLength: 40,
  size: 'max',
});
const share = fc.nat(100).map((n) => n / 100);
/** Times are shares of the whole watch. It may start late, end early, take a step and grow or shrink steadily. */
const anyLife = fc.record({
  born: fc.option(share, { freq: 2 }),
  dies: fc.option(share, { freq: 2 }).map((at) => (at === null || at < 0.7 ? null : at)),
  mib: fc.integer({ min: 10, max: 1500 }),
  stepAt: share,
  stepMib: fc.constantFrom(0, 0, 60, 2000),
  gainMib: fc.constantFrom(0, -8, 100, 3000),
  sort: fc.constantFrom(
    { kind: 'test', tool: 'jest', owner: 5, ppid: 5 },
    { kind: 'other', name: 'ruby', owner: 5, ppid: 5 },
    { kind: 'mcp', owner: 5, ppid: 5 },
    { kind: 'test', tool: 'jest', owner: 3 },
    { kind: 'server', tool: 'vite', owner: 3 },
    { kind: 'agent', name: 'codex' },
    { kind: 'app', name: 'Desk' },
  ),
});

function watch(gaps, lives) {
  const times = gaps.map((_, n) => sumOf(gaps.slice(0, n), (gap) => gap));
  const end = times.at(-1);
  const processes = lives.map(({ born, dies, mib, stepAt, stepMib, gainMib, sort }, n) => ({
    pid: 10 + n,
    ...sort,
    bornAt: born === null ? undefined : Math.round(born * end),
    diesAt: dies === null ? undefined : dies * end,
    gib: (seconds) => (mib + (seconds > stepAt * end ? stepMib : 0) + (gainMib * seconds) / end) / 1024,
  }));
  const snapshots = times.map((seconds) => {
    const snapshot = snapshotAt(seconds, { processes: [agent(5), ...processes], sessions: SHOP });
    const containers = snapshot.processes.map(({ pid, kind, memoryBytes }) => ({
      name: `c${pid}`,
      image: kind,
      memoryBytes,
    }));
    return { ...snapshot, docker: { vmBytes: 4 * GiB, containers } };
  });
  const signals = new Signals();
  return { snapshots, observation: snapshots.map((snapshot) => signals.observe(snapshot)).at(-1) };
}

test('every size, gain, span and count that a culprit tells is true', () => {
  const told = { gains: 0, counts: 0, containers: 0 };
  const holds = fc.property(anyGaps, fc.array(anyLife, { minLength: 1, maxLength: 8 }), (gaps, lives) => {
    const { snapshots, observation } = watch(gaps, lives);
    const now = snapshots.at(-1);
    const judged = (alert) => new Judge().judge(observation, { alerts: [alert] }, { source: 'live' });
    const verdicts = [RAM, alertOn('memory_growth', 'memory'), DOCKER].map(judged);
    for (const culprit of [...verdicts.flatMap(({ culprits }) => culprits), ...verdicts[0].leftovers]) {
      const { text, processes, containers = [], freesBytes, fix } = culprit;
      const pids = [...processes.map(({ pid }) => pid), ...containers.map((name) => Number(name.slice(1)))];
      if (pids.length === 0) continue;
      const heldIn = (snapshot, some = pids) =>
        sumOf(snapshot.processes, ({ pid, memoryBytes }) => (some.includes(pid) ? memoryBytes : 0));
      const [, size, gain, span] = SIZE.exec(text);
      expect(size, text).toBe(formatBytes(heldIn(now)));
      const excess = processes.flatMap(({ pid, excess }) => (excess ? pid : []));
      expect(freesBytes, `${text}: ${fix.text}`).toBe(heldIn(now, excess.length > 0 ? excess : pids));

      const [count] = /^\d+/.exec(text) ?? [1];
      const [, related = 0] = / and (\d+) related/.exec(text) ?? [];
      expect(Number(count) + Number(related), text).toBe(pids.length);
      told.counts += Number(pids.length > 1);
      if (!gain) continue;

      // Nothing has gained over more time than it has run, though only a process tells when it began.
      const bornAt = Math.min(...processes.map(({ startedAt }) => startedAt));
      const past = snapshots.map((snapshot) => [
        Math.max(snapshot.at, containers.length > 0 ? 0 : bornAt),
        heldIn(snapshot),
      ]);
      const truths = past.map(([at, bytes]) => `${formatBytes(heldIn(now) - bytes)} in ${formatDuration(now.at - at)}`);
      expect(truths, text).toContain(`${gain} in ${span}`);
      told[containers.length > 0 ? 'containers' : 'gains']++;
    }
  });
  fc.assert(holds, { numRuns: 300 * Number(process.env.MAC_PRESSURE_TEST_SEEDS ?? 1) });
  for (const times of Object.values(told)) expect(times).toBeGreaterThan(30);
});

test("a session's growth per hour is its steady pace, and a step counts once", () => {
  const minutes = fc.integer({ min: 13, max: 55 });
  const holds = fc.property(minutes, fc.nat(2000), fc.nat(2000), share, (watched, paceMib, stepMib, stepAt) => {
    const stepSeconds = 300 + stepAt * (watched * 60 - 600);
    const gib = (seconds) => (300 + (paceMib * seconds) / 3600 + (seconds > stepSeconds ? stepMib : 0)) / 1024;
    const [usage] = sessionUsage(observe(new Signals(), { processes: [agent(5, { gib })] }, watched * 60));
    expect(usage.growthBytesPerHour / MiB).toBeCloseTo(paceMib + stepMib, 0);
  });
  fc.assert(holds, { numRuns: 20 });
});

test('a young process has not gained for longer than it has run', () => {
  const young = { pid: 10, kind: 'app', bornAt: 3000, gib: 6 };
  expect(culpritsFor({ processes: [young] }, RAM, 3840)[0].text).toMatch(/: 6\.0 GiB, up 6\.0 GiB in 14 min$/);
});

test('a process that comes into sight late has no known past', () => {
  const signals = new Signals();
  signals.observe(snapshotAt(0, { processes: [] }));
  const observation = observe(signals, { processes: [{ pid: 10, kind: 'app', gib: 9 }] }, 20, 10);
  const { culprits } = new Judge().judge(observation, { alerts: [RAM] }, { source: 'live' });
  expect([observation.at - T0, culprits[0].text]).toEqual([20_000, expect.stringMatching(/: 9\.0 GiB$/)]);
});

test.each([
  ['a runner is no worker', { kind: 'test', tool: 'jest' }, '2 jest workers and 1 related process'],
  ['a server with its children is one', { kind: 'mcp' }, 'node MCP server 10 and 2 related processes'],
])('%s', (_, fields, name) => {
  const family = [5, 10, 10].map((ppid, n) => child(10 + n, 5, { ...fields, ppid, gib: 1 }));
  expect(culpritsFor({ processes: [agent(5), ...family] })[0].text).toBe(`${name} of agent session 5: 3.0 GiB`);
});

test('restarts between two readings all count', () => {
  const docker = (seconds) => ({ containers: [{ name: 'web', restarts: 7 + seconds * 0.3 }] });
  expect(culpritsFor({ docker }, alertOn('docker_restarts', 'docker'))[0].text).toMatch(/^container web: 9 restarts/);
});
