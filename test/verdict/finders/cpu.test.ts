import { describe, expect, test } from 'vitest';
import { GiB, KiB, MiB } from '../../../src/core/units.ts';
import { culpritLine } from '../../../src/hooks/warning/culprit-line.ts';
import { ALL_MEANS } from '../../../src/hooks/warning/means.ts';
import { Signals } from '../../../src/signals/signals.ts';
import { agent, child, several, snapshotAt, T0 } from '../../support/snapshots.ts';
import { alertOn, blamed, culpritsFor, SHOP } from '../blame.ts';

const [CPU, HOG, UNUSED] = ['cpu', 'hog_1', 'unused'].map((chart) => alertOn(chart, 'cpu'));
const inShop = (...processes) => ({ processes: [agent(5), ...processes.flat()], sessions: SHOP });
const busy = (cores, machine) => ({ ...machine, cpu: (seconds) => ({ busySeconds: cores * seconds }) });
const OWNER = { isAgent: true, conduct: 'interactive', session: { pid: 5 } };

describe('a runaway', () => {
  test('is offered to its own agent with keep beside the kill', () => {
    const [culprit] = culpritsFor(inShop(child(10, 5, { cores: 1 })), HOG);
    expect(culpritLine(culprit, OWNER, ALL_MEANS)).toContain(
      `Fix: run mac-pressure keep 10 if it is at work; else end it: \`mac-pressure --kill ${culprit.id}\``,
    );
  });

  test('is kept at the top of its pool, which covers every worker', () => {
    const workers = several(2, 11, { ppid: 10, owner: 5, cores: 1 });
    expect(culpritsFor(inShop(child(10, 5), workers), HOG)[0].fix.text).toContain('mac-pressure keep 10 ');
  });

  test("that is the person's app keeps the words that say what is lost", () => {
    const [{ fix }] = culpritsFor(inShop({ pid: 10, kind: 'app', cores: 1 }), HOG);
    expect(fix.personText).toContain('else save work, then quit');
  });

  test('is not ended together with a busy namesake that runs another script', () => {
    const scripts = [1, 0.9, 0, 0].map((cores, n) => child(10 + n, 5, { cores, script: `s${n}` }));
    expect(culpritsFor(inShop(scripts), HOG)[0].processes.map(({ pid }) => pid)).toEqual([10]);
  });

  test('that was detached is left to the person, with the same choice', () => {
    expect(culpritsFor(inShop(child(10, 5, { cores: 1, detached: true })), HOG)[0].fix).toMatchObject({
      action: 'ask-person',
      personText: 'run mac-pressure keep 10 if it is at work; else stop it if it is not needed',
      killWithConsent: true,
    });
  });
});

describe('the data of a hog, in KiB/s', () => {
  /** `bytes` and `calls` are for each second. The hog is the first. */
  function dataOf(processes, sections = {}) {
    const signals = new Signals();
    const counted = (seconds) =>
      processes.map(({ bytes, calls, ...process }, n) => ({
        pid: 10 + n,
        pgid: 10,
        cores: n === 0 ? 1 : 0,
        ioBytes: bytes === undefined ? undefined : bytes * seconds,
        ioCalls: calls && calls * seconds,
        ...process,
      }));
    const samples = [0, 10, 20, 30, 40].map((t) =>
      signals.observe(snapshotAt(t, { processes: counted(t), ...sections })),
    );
    return samples.at(-1).sample.charts['mac_pressure.hog_1'].data;
  }
  const log = (writer) => ({ files: (seconds) => [{ path: '/a/out.log', writer, bytes: seconds * MiB }] });

  test.each([
    ['is unknown without a counter', [{}], null],
    ['is its own', [{ bytes: MiB, calls: 100 }], 1024],
    ['is none when it polls, however fast', [{ bytes: MiB, calls: 100_000 }], 0],
    ['is that of another stage, where pipes are not counted', [{}, { bytes: 50 * KiB }], 50],
    ['is that of another stage, when it reads byte by byte', [{ bytes: MiB, calls: MiB }, { bytes: 2 * MiB }], 2048],
    ['is not that of another job', [{ bytes: 0 }, { bytes: MiB, pgid: 11 }], 0],
    ['is not that of a later command of its script', [{ bytes: 0 }, { bytes: MiB, bornAt: 0 }], 0],
    ['is none for a disposable leftover', [{ bytes: MiB, kind: 'test', owner: 2 }], 0],
  ])('%s', (_, processes, expected) => expect(dataOf(processes)).toBe(expected));

  test('is none when its pipeline ends in a flooded log', () => {
    const stages = [{ bytes: MiB }, { bytes: 3 * MiB, name: 'tee' }];
    expect([dataOf(stages, log(11)), dataOf(stages, log(99))]).toEqual([0, 3072]);
  });
});

describe('all cores', () => {
  const monitor = { pid: 9, kind: 'system', tool: 'mac-pressure', cores: 1 };

  test('are not blamed on an idle shell, a new process or the monitor', () => {
    const machine = busy(8, inShop(child(10, 5, { kind: 'shell', bornAt: 30 }), child(11, 5, { bornAt: 30 }), monitor));
    expect(culpritsFor(machine, CPU)).toMatchObject([
      { text: 'the cause is not visible: no process in sight explains 7.0 cores', processes: [] },
    ]);
  });

  test('are not blamed on what is busiest just after the cause has gone', () => {
    expect(blamed(busy(1, inShop(child(10, 5, { cores: 0.9 }))), CPU)).toEqual([]);
  });

  test('get no figure for compilers that are too brief to be measured', () => {
    const compilers = several(12, 10, { ppid: 5, owner: 5, kind: 'build', name: 'cc', bornAt: 30 });
    expect(culpritsFor(busy(8, inShop(compilers)), CPU)[0].text).toMatch(/in shop: 12 processes just started$/);
  });

  test.each(['terminal', 'system'])('are not blamed on %s processes for having just started', (kind) => {
    const fresh = several(2, 10, { ppid: 9, kind, name: 'tmux', bornAt: 30 });
    const culprits = culpritsFor(busy(8, inShop(child(9, 1, { kind, name: 'tmux', owner: undefined }), fresh)), CPU);
    expect(culprits.map(({ text }) => text)).toEqual([expect.stringContaining('the cause is not visible')]);
  });

  test("are waited out, when an unknown program of the person's has only just begun to fill them", () => {
    const fixOf = (more) =>
      culpritsFor(busy(8, inShop(child(10, 1, { owner: undefined, cores: 7, ...more }))), CPU)[0].fix;
    expect([fixOf({ bornAt: 15 }).action, fixOf({}).action]).toEqual(['wait', 'ask-person']);
  });

  test('offer no kill for what is young, or a small part of the load', () => {
    const loops = (count, fields) => several(count, 10, { ppid: 5, owner: 5, cores: 1, ...fields });
    const actions = (...processes) => culpritsFor(busy(8, inShop(...processes)), CPU).map(({ fix }) => fix.action);
    expect(actions(loops(8))).toEqual(['kill']);
    expect(actions(loops(8, { bornAt: 0 }))).toEqual(['reduce-fanout']);
    expect(actions(loops(1))).toEqual(['wait', 'wait']);
  });
});

test('a stall is not blamed on a session, a browser or the system, however active', () => {
  const bystanders = [agent(6), { pid: 7, kind: 'browser' }, { pid: 8, kind: 'system' }].map((p) => ({
    ...p,
    cores: 1,
  }));
  const machine = {
    ...inShop(bystanders, child(10, 5, { cores: 0.02 })),
    memory: { usedBytes: GiB, availableBytes: 15 * GiB },
  };
  expect(culpritsFor(machine, alertOn('stall', 'disk'))).toMatchObject([
    {
      text: 'the cause is not visible: no process in sight explains the stall',
      fix: { action: 'wait' },
      processes: [],
    },
  ]);
});

describe('what nobody uses', () => {
  const sessions = [5, 6].map((pid) => ({ pid, client: 'claude', lastActiveAt: T0 - 3_600_000 }));
  const browser = child(10, 5, { kind: 'test', tool: 'chrome', cores: 2 });

  test('idle sessions are closed together, and their servers count', () => {
    const processes = [agent(5, { cores: 0.3 }), agent(6), child(10, 6, { kind: 'mcp', cores: 0.5 })];
    expect(culpritsFor({ processes, sessions }, UNUSED)).toMatchObject([
      {
        text: expect.stringMatching(/^2 agent sessions: 80% of a core, idle for 6\d min$/),
        fix: { command: 'mac-pressure sessions close 5 6' },
      },
    ]);
  });

  test('a browser can be ended with consent, and a kept one is not named', () => {
    const machine = { processes: [agent(5), browser], sessions };
    const [{ fix, processes, owner }] = culpritsFor(machine, UNUSED);
    expect([fix.action, fix.killWithConsent, owner.pid]).toEqual(['ask-person', true, 5]);
    expect(blamed({ ...machine, kept: processes }, UNUSED)).toEqual([]);
  });
});
