import { setImmediate as turn } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { HOUR_MS, SECOND_MS } from '../../src/core/units.ts';
import { closeIdlest } from '../../src/protect/idle/close-idlest.ts';
import { createIdleCloser } from '../../src/protect/idle/step.ts';
import { readThreads } from '../../src/sessions/continuity/store.ts';
import { configSchema } from '../../src/store/config/schema.ts';
import { readEvents } from '../../src/store/event-log.ts';
import { fakeKernel } from '../process/end/fake-kernel.ts';
import { NOW, processWith, scanWith, sessionWith } from '../sessions/builders.ts';
import { sandbox, verdictWith } from '../support/sandbox.ts';
import { LINES, writeTranscript } from '../support/transcripts.ts';

describe('when the monitor tries', () => {
  const raised = (name, more = {}) => [{ alert: `mac_pressure_${name}`, resource: 'memory', light: 'YELLOW', ...more }];
  const FULL = raised('ram');

  /** Plays `[seconds, reasons]` phases. Gives the second of each try, and the faults. */
  async function play(phases, options = {}) {
    const { protect = { closeIdleAfter: '1h' }, isOn = true, outcome = async () => true } = options;
    const { session = { lastActiveAt: NOW - 2 * HOUR_MS } } = options;
    const [tries, faults] = [[], []];
    const config = configSchema.parse({ protect });
    let second = 0;
    const step = createIdleCloser(
      { getConfig: () => config, isOn: () => isOn, onFault: ({ message }) => void faults.push(message) },
      (_, isDry) => {
        tries.push(isDry ? `dry ${second}` : second);
        return outcome();
      },
    );
    for (const [seconds, reasons] of phases) {
      for (const end = second + seconds; second < end; second++) {
        const observation = { at: NOW + second * SECOND_MS, readings: { sessions: [session] } };
        step.onTick({ observation, verdict: verdictWith({ light: 'YELLOW', source: 'live', reasons }) });
        await turn();
      }
    }
    return { tries, faults };
  }

  test('one at a time, and only while memory stays short', async () => {
    const { tries } = await play([
      [60, FULL],
      [200, raised('ram', { recovering: true })],
    ]);
    expect(tries).toEqual([0, 35]);
    expect((await play([[200, FULL]], { outcome: () => new Promise(() => {}) })).tries).toEqual([0]);
  });

  test.each([
    ['without the setting', FULL, { protect: {} }],
    ['for a forecast', raised('memory_leak'), {}],
    ['for what ended sessions left', raised('leftover_memory'), {}],
    ['when none has been idle for long', FULL, { session: { lastActiveAt: NOW } }],
    ['when idleness is not known', FULL, { session: {} }],
  ])('never %s', async (_, reasons, options) => {
    expect((await play([[10, reasons]], options)).tries).toEqual([]);
  });

  test('seldom after a refusal or a fault, which is logged', async () => {
    expect((await play([[130, FULL]], { outcome: async () => false })).tries).toEqual([0, 120]);
    const broken = await play([[100, FULL]], { outcome: () => Promise.reject(new Error('no Node')) });
    expect(broken).toEqual({ tries: [0], faults: ['no Node'] });
  });

  test('with protect off, one dry run for each shortage', async () => {
    const phases = [
      [200, FULL],
      [10, []],
      [200, FULL],
    ];
    expect((await play(phases, { isOn: false })).tries).toEqual(['dry 0', 'dry 210']);
  });
});

describe('which session is closed', () => {
  const idle = (pid, hours, fields = {}) =>
    sessionWith(pid, {
      ...{ cwd: '/shop', sessionId: `s${pid}`, transcript: writeTranscript([LINES.claude.user('hello')]) },
      ...{ lastActiveAt: NOW - hours * HOUR_MS, ...fields },
    });

  /** Nothing here is a real process. PID 5 is a wrapper that the supervisor runs. */
  async function closeAmong(sessions, choice = {}) {
    const { home } = sandbox();
    const all = [processWith(5, 1, 'shell'), ...sessions.flatMap(({ tree }) => tree.whole)];
    const processes = [...new Map(all.map((one) => [one.pid, one])).values()];
    const kernel = fakeKernel(Object.fromEntries(processes.map(({ pid, ppid, name }) => [pid, { ppid, name }])));
    const context = {
      ...{ home, kernel, caller: { isAgent: false }, ancestors: [], config: configSchema.parse({}) },
      list: async () => ({ sessions, scan: scanWith(processes) }),
      sampleCpu: async () => new Map(),
    };
    const defaults = { idleMs: HOUR_MS, isDry: false, supervised: [5], isStillWanted: () => true };
    const deed = await closeIdlest(context, { ...defaults, ...choice });
    const gone = processes.map(({ pid }) => pid).filter((pid) => !kernel.table.has(pid));
    return { deed, gone, events: readEvents(home), threads: readThreads(home).map(({ sessionId }) => sessionId) };
  }

  test('the longest idle alone, with its thread saved and the way back told', async () => {
    const { deed, gone, threads } = await closeAmong([idle(10, 2), idle(20, 3)]);
    expect([gone, threads]).toEqual([[20], ['s20']]);
    expect(deed.text).toMatch(/^Closed Claude Code session 20 .* Resume it with: cd \/shop && claude --resume s20$/);
  });

  test('only the deed reports it', async () => {
    const { deed, events } = await closeAmong([idle(10, 2)]);
    expect(deed.type).toBe('idle-closed');
    expect(events.map(({ type }) => type)).not.toContain('session-closed');
  });

  test.each([
    ['is in a turn', { status: 'busy' }],
    ['waits for an answer', { status: 'waiting' }],
    ['runs a command', { below: [processWith(21, 20, 'server')] }],
    ['is a host', { isHost: true }],
    ['is supervised', { owner: 5 }],
    ['is not known to be idle', { status: undefined, lastActiveAt: undefined }],
    ['has no thread to save', { transcript: undefined }],
  ])('not one that %s, but the next', async (_, fields) => {
    expect((await closeAmong([idle(10, 2), idle(20, 3, fields)])).gone).toEqual([10]);
  });

  test('not one that a living session started, nor one that is kept', async () => {
    const inner = idle(20, 3, { owner: 10 });
    expect((await closeAmong([idle(10, 0, { below: [inner.process] }), inner])).gone).toEqual([]);
    const kept = idle(20, 3);
    kept.process.isKept = true;
    expect((await closeAmong([kept])).gone).toEqual([]);
  });

  test('none once memory is back, and none in a dry run', async () => {
    expect(await closeAmong([idle(10, 2)], { isStillWanted: () => false })).toEqual({
      gone: [],
      events: [],
      threads: [],
    });
    expect(await closeAmong([idle(10, 2)], { isDry: true })).toMatchObject({
      deed: { isDry: true, text: expect.stringMatching(/^Would close/) },
      gone: [],
      threads: [],
    });
  });
});
