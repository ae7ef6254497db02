import { describe, expect, test } from 'vitest';
import { GiB } from '../../../../src/core/units.ts';
import { agent, child, processAt, several, T0 } from '../../../support/snapshots.ts';
import { alertOn, blamed, culpritsFor, RAM, SHOP } from '../../blame.ts';

const growing = (toGib) => (seconds) => (toGib * (seconds + 1)) / 31;
const under = (fields) => ({ ppid: 5, owner: 5, ...fields });
const inShop = (...processes) => ({ processes: [agent(5), ...processes.flat()], sessions: SHOP });

describe('leftovers', () => {
  const workers = several(3, 10, { owner: 5, kind: 'test', tool: 'vitest', gib: 2, identity: 'i' });

  test('are one group, with whose they were, what they give back and the command', () => {
    const sessions = (seconds) => (seconds < 20 ? SHOP : []);
    const [culprit] = culpritsFor({ processes: [agent(5, { diesAt: 20 }), ...workers], sessions });
    expect(culprit).toEqual({
      id: culprit.id,
      resource: 'memory',
      text: '3 vitest workers left by a Claude Code session in shop that has ended: 6.0 GiB',
      fix: { action: 'kill', text: 'end it with the verified kill', command: `mac-pressure --kill ${culprit.id}` },
      processes: workers.map((w) => ({
        pid: w.pid,
        startedAt: processAt(0, w).startedAt,
        name: 'node',
        identity: 'i',
      })),
      owner: { pid: 5, startedAt: processAt(0, { pid: 5 }).startedAt, client: 'claude', project: 'shop', ended: true },
      freesBytes: 6 * GiB,
    });
  });

  test('stay leftovers when a younger session gets the same PID', () => {
    const [culprit] = culpritsFor({ processes: [agent(5, { bornAt: 0 }), ...workers], sessions: SHOP });
    expect(culprit.text).toBe('3 vitest workers left by a session that has ended: 6.0 GiB');
  });

  test('of several sessions go together', () => {
    const owners = [2, 3, 4, 5];
    const processes = owners.flatMap((pid) => [
      agent(pid, { diesAt: 10 }),
      { pid: pid + 10, owner: pid, kind: 'mcp', gib: 1 },
    ]);
    const sessions = (seconds) =>
      seconds < 10 ? owners.map((pid) => ({ pid, client: 'codex', project: `p${pid}` })) : [];
    expect(culpritsFor({ processes, sessions })[0]).toMatchObject({
      text: '4 node MCP servers left by 4 sessions that have ended (p2, p3, p4 and 1 more): 4.0 GiB',
      owner: { ended: true },
    });
  });

  test('include their helpers, and not their wrapper or zombies', () => {
    const processes = [
      { pid: 9, owner: 5, kind: 'shell', name: 'sh' },
      ...several(8, 10, { ppid: 9, owner: 5, kind: 'mcp', gib: 0.5 }),
      ...several(8, 20, { owner: 5, name: 'simctl', bornAt: 0 }).map((call) => ({ ...call, ppid: call.pid - 10 })),
      { pid: 30, ppid: 10, owner: 5, name: 'simctl', zombie: true },
    ];
    expect(blamed({ processes })).toEqual(['kill 10 11 12 13 14 15 16 17 20 21 22 23 24 25 26 27']);
    expect(culpritsFor({ processes })[0].text).toMatch(/^8 node MCP servers and 9 related processes left by/);
  });

  test('need consent while one server runs jobs, however many', () => {
    const processes = [
      { pid: 10, owner: 5, kind: 'mcp', gib: 3 },
      ...several(8, 11, { ppid: 10, owner: 5, name: 'curl', bornAt: 0 }),
    ];
    expect(blamed({ processes })).toEqual(['ask-person 10 11 12 13 14 15 16 17 18']);
  });

  test('alone are named for the leftovers alert, and outrank more that is harder to give up', () => {
    const processes = [
      { pid: 10, kind: 'test', owner: 5, gib: 2 },
      { pid: 20, kind: 'browser', gib: 9 },
    ];
    expect(blamed({ processes })).toEqual(['kill 10', 'ask-person 20']);
    expect(blamed({ processes }, alertOn('leftovers', 'memory'))).toEqual(['kill 10']);
  });

  test('are not a server left running, its wrapper or its helpers', () => {
    const processes = [
      { pid: 9, owner: 5, kind: 'shell' },
      { pid: 10, ppid: 9, owner: 5, kind: 'server', gib: 3 },
      { pid: 11, ppid: 10, owner: 5, kind: 'build', gib: 1 },
    ];
    expect(blamed({ processes })).toEqual(['ask-person 10 11']);
    expect(blamed({ processes }, alertOn('leftovers', 'memory'))).toEqual([]);
  });
});

describe("a living session's", () => {
  test.each([
    ['large command', under({ pid: 10, gib: 1.61 }), ['kill 10']],
    ['modest command', under({ pid: 10, gib: 1.5 }), ['wait 10']],
    ['modest command that grows and is the largest', under({ pid: 10, gib: growing(1) }), ['kill 10']],
    [
      'such a command beside something larger',
      [under({ pid: 10, gib: growing(1) }), { pid: 20, kind: 'app', gib: 2 }],
      ['wait 10'],
    ],
    [
      'large command that is not the first cause',
      [under({ pid: 10, gib: 2 }), { pid: 20, kind: 'test', owner: 2, gib: 2 }],
      ['kill 20', 'wait 10'],
    ],
    ['commands that only share a name', several(3, 10, under({ gib: 2 })), ['kill 10', 'wait 11', 'wait 12']],
    [
      'large command among a crowd of its name',
      [under({ pid: 9, gib: 6 }), ...several(4, 10, under({ gib: 0.1 }))],
      ['kill 9'],
    ],
    ['crowd of commands', several(4, 10, under({ gib: 1 })), ['reduce-fanout 10 11 12 13']],
    ['crowd of searches', several(4, 10, under({ gib: 1, kind: 'search' })), ['kill 10 11 12 13']],
    ['large build', under({ pid: 10, kind: 'build', gib: 8 }), ['wait 10']],
    ['growing build', under({ pid: 10, kind: 'build', gib: growing(3.9) }), ['wait 10']],
    [
      'test that blows up',
      [under({ pid: 10, kind: 'test', gib: growing(4) }), under({ pid: 11, kind: 'test', gib: 1 })],
      ['kill 10'],
    ],
    ['growing tests', several(3, 10, under({ kind: 'test', bornAt: 0, gib: growing(3.9) })), ['wait 10 11 12']],
    ['tests that all blow up', several(3, 10, under({ kind: 'test', bornAt: 0, gib: growing(4) })), ['kill 10 11 12']],
    ['parallel build', several(3, 10, under({ kind: 'build', bornAt: 0, gib: growing(4) })), ['wait 10 11 12']],
    ['one large MCP server', under({ pid: 10, kind: 'mcp', gib: 4 }), ['change-setting 10']],
    ['three package runners', several(3, 10, under({ tool: 'npx', gib: 0.5 })), ['wait 10', 'wait 11', 'wait 12']],
    ['crowd of package runners', several(4, 10, under({ tool: 'npx', gib: 1 })), ['change-setting 10 11 12 13']],
    ['server', under({ pid: 10, kind: 'server', gib: 8 }), ['ask-person 10']],
    ['server that explodes', under({ pid: 10, kind: 'server', gib: growing(8) }), ['kill 10']],
    ['database that does', under({ pid: 10, kind: 'server', tool: 'redis', gib: growing(8) }), ['ask-person 10']],
    [
      'detached server that does',
      under({ pid: 10, kind: 'server', detached: true, gib: growing(8) }),
      ['ask-person 10'],
    ],
    ['model that loads', under({ pid: 10, kind: 'model', gib: growing(8) }), ['ask-person 10']],
  ])('%s', (_, processes, expected) => {
    expect(blamed(inShop(processes))).toEqual(expected);
  });

  test('search is named with its growth and a warning not to repeat it', () => {
    expect(culpritsFor(inShop(under({ pid: 10, kind: 'search', tool: 'ugrep', gib: growing(9) })))[0]).toMatchObject({
      text: expect.stringMatching(/^ugrep search 10 of Claude Code session 5 in shop: 9.0 GiB, up 8\.7 GiB in 30 s$/),
      fix: { text: 'end it, and do not run the same search again' },
      owner: { pid: 5, ended: false },
    });
  });

  test('agents, with all that they start, are its fan-out', () => {
    const inner = [6, 7].flatMap((pid) => [
      agent(pid, under({ gib: 1 })),
      child(pid + 10, pid, { kind: 'mcp', gib: 0.5 }),
    ]);
    const sessions = [...SHOP, { pid: 6, client: 'claude' }, { pid: 7, client: 'claude' }];
    expect(culpritsFor({ ...inShop(inner), sessions })[0]).toMatchObject({
      text: '2 claude agents and 2 related processes of Claude Code session 5 in shop: 3.0 GiB',
      fix: { action: 'reduce-fanout', text: expect.stringContaining('mac-pressure run') },
    });
  });

  test('pile of MCP servers goes with the session', () => {
    expect(culpritsFor(inShop(several(4, 10, under({ kind: 'mcp', gib: 1 }))))[0].fix).toMatchObject({
      action: 'close-session',
      text: 'the person closes the session, which can be resumed; then switch that MCP server off unless it is needed',
      command: 'mac-pressure sessions close 5',
    });
  });
});

describe('sessions', () => {
  const idleFor = (pid, minutes) => ({
    pid,
    client: 'claude',
    project: `p${pid}`,
    lastActiveAt: T0 + 30_000 - minutes * 60_000,
  });
  const three = [5, 6, 7].map((pid) => agent(pid, { gib: 2 }));

  test('that are idle are closed together, and give back their MCP servers too', () => {
    const processes = [...three, child(10, 5, { kind: 'mcp', gib: 1 }), child(11, 7, { kind: 'mcp', name: 'x' })];
    const culprits = culpritsFor({ processes, sessions: [idleFor(5, 90), idleFor(6, 10), idleFor(7, 9)] });
    expect(culprits).toMatchObject([
      {
        text: '2 agent sessions (p5, p6): 5.0 GiB with MCP servers, idle for at least 10 min',
        fix: { text: 'the person closes them, which can be resumed', command: 'mac-pressure sessions close 5 6' },
        processes: [{ pid: 5 }, { pid: 6 }],
        freesBytes: 5 * GiB,
        owner: undefined,
      },
    ]);
  });

  test('are not idle while they wait for an answer', () => {
    const sessions = [{ ...idleFor(5, 90), status: 'waiting' }, idleFor(6, 90), idleFor(7, 90)];
    expect(blamed({ processes: three, sessions })).toEqual(['close-session 6 7']);
  });

  test('are not idle while their tests run', () => {
    const processes = [...three, child(10, 5, { kind: 'test' })];
    expect(blamed({ processes, sessions: [5, 6, 7].map((pid) => idleFor(pid, 90)) })).toEqual(['close-session 6 7']);
  });

  test('that all work are left for the person to choose from, unless one is the cause', () => {
    expect(culpritsFor({ processes: three })).toMatchObject([
      {
        text: '3 agent sessions: 6.0 GiB',
        fix: {
          action: 'close-session',
          text: 'the person closes those that can wait',
          command: 'mac-pressure sessions',
        },
      },
    ]);
    const [culprit] = culpritsFor({ processes: [agent(5), agent(6), agent(7, under({ gib: 9 }))] });
    expect([culprit.text, culprit.fix.command]).toEqual(['agent session 5: 9.1 GiB', 'mac-pressure sessions close 5']);
  });

  test('that each start a heavy MCP server need a setting changed', () => {
    const processes = [5, 6, 7, 8].flatMap((pid) => [
      agent(pid),
      child(pid + 10, pid, { kind: 'mcp', name: 'java', gib: 1 }),
    ]);
    expect(culpritsFor({ processes })).toMatchObject([
      {
        text: '4 java MCP servers of 4 sessions: 4.0 GiB',
        fix: {
          action: 'change-setting',
          text: expect.stringContaining('only for the projects'),
          command: 'mac-pressure sessions',
        },
      },
    ]);
  });
});

describe("the person's and the system's", () => {
  test.each([
    ['browser', 'close tabs that hold no unsaved work'],
    ['editor', 'save work and close windows, which ends their terminals and agents'],
    ['terminal', 'close tabs in which nothing runs; a restart ends all that runs in it'],
    ['vm', 'stop the VM if nothing in it is needed, containers included'],
    ['host', 'restart it once none of the sessions that it serves is working'],
    ['system', 'save work and reboot if it goes on'],
  ])('%s is never killed, even with an owner that has ended', (kind, step) => {
    expect(culpritsFor({ processes: [{ pid: 10, kind, owner: 5, gib: 9 }] })[0].fix).toEqual({
      action: 'ask-person',
      text: `ask the person to ${step}`,
      personText: step,
    });
  });

  test.each([
    [{}, 'of no known session', 'stop it if it is not needed', true],
    [
      { kind: 'server' },
      'of no known session',
      'stop the server if it is not needed, which loses what it has not saved',
      true,
    ],
    [{ kind: 'model' }, 'of no known session', 'unload the model once nothing uses it, or use a smaller one', true],
    [{ kind: 'app' }, 'of no known session', 'save work, then quit or restart the app', true],
    [
      { kind: 'server', uid: 0 },
      'of the system or another user',
      'stop the server if it is not needed, which loses what it has not saved',
      undefined,
    ],
    [{ kind: 'system' }, 'of the system or another user', 'save work and reboot if it goes on', undefined],
  ])('process %j', (fields, whose, step, killWithConsent) => {
    const [{ id, text, fix }] = culpritsFor({ processes: [{ pid: 10, gib: 9, ...fields }] });
    expect(text).toBe(`node process 10, ${whose}: 9.0 GiB`);
    expect(fix).toEqual({
      action: 'ask-person',
      text: `ask the person to ${step}`,
      personText: step,
      killWithConsent,
      command: killWithConsent && `mac-pressure --kill ${id}`,
    });
  });

  test.each(['other', 'server'])('kept %s process, and what it started, is offered to no kill', (kind) => {
    const processes = [
      { pid: 10, kind, owner: 5, gib: 3 },
      { pid: 11, ppid: 10, owner: 5, gib: 1 },
    ];
    const [{ fix, processes: listed }] = culpritsFor({ processes, kept: [processAt(0, processes[0])] });
    expect([fix.action, fix.killWithConsent, listed.length]).toEqual(['ask-person', undefined, 2]);
  });

  test('programs are one culprit only as a crowd from one command line', () => {
    const copies = (count, pid, pgid) => several(count, pid, { name: 'python3', pgid, gib: 0.5 });
    expect(blamed({ processes: copies(2, 10, 7) })).toEqual(['ask-person 10', 'ask-person 11']);
    expect(blamed({ processes: [...copies(8, 10, 7), ...copies(1, 30, 30)] })).toEqual([
      'ask-person 10 11 12 13 14 15 16 17',
    ]);
  });

  test('what grew lately outranks what is merely large, and a model that loads does not', () => {
    const app = (pid, name, gib) => ({ pid, name, gib, kind: 'app' });
    const gainedAt = (at) => (seconds) => (seconds >= at ? 1 : 0);
    const processes = [
      app(10, 'old', 2.2),
      app(11, 'minutes', gainedAt(800)),
      app(12, 'seconds', gainedAt(900)),
      { pid: 13, kind: 'model', gib: (s) => s / 100 },
    ];
    expect(blamed({ processes }, RAM, 900)).toEqual(['ask-person 12', 'ask-person 11']);
    expect(blamed({ processes: [app(10, 'old', 2), app(11, 'hour', gainedAt(10))] }, RAM, 1200)).toEqual([
      'ask-person 11',
      'ask-person 10',
    ]);
  });

  test('kernel is named with no process', () => {
    const machine = {
      processes: [{ pid: 10, kind: 'test', owner: 5, gib: 5 }],
      memory: { usedBytes: 14 * GiB, availableBytes: 2 * GiB, wiredBytes: 8 * GiB },
    };
    expect(culpritsFor(machine, alertOn('kernel_memory', 'memory'))).toMatchObject([
      {
        text: 'the kernel: 8.0 GiB that no process explains',
        fix: { action: 'ask-person', text: 'ask the person to save work and reboot, and to look for a system update' },
        processes: [],
      },
    ]);
    expect(blamed(machine)).toEqual(['kill 10']);
    expect(blamed({ ...machine, processes: [] })).toEqual(['ask-person']);
  });
});

test('a stall with plenty available blames the work that is going on, and kills none of it', () => {
  const { processes } = inShop(
    under({ pid: 10, cores: 0.4 }),
    { pid: 20, kind: 'app', gib: 6, cores: 0.7 },
    agent(6, { cores: 0.6 }),
  );
  const stallWith = (gib, chart = 'stall') =>
    blamed({ processes, memory: { usedBytes: GiB, availableBytes: gib * GiB } }, alertOn(chart, 'memory'));
  expect(stallWith(5)).toEqual(['wait 10', 'ask-person 20']);
  expect(stallWith(4.7)).toEqual(['ask-person 20']);
  expect(stallWith(5, 'ram')).toEqual(['ask-person 20']);
  expect(blamed({ processes }, alertOn('stall', 'disk'))[0]).toBe('wait 10');
  expect(blamed({ processes, memory: null }, alertOn('stall', 'memory'))).toEqual(['ask-person 20']);
});
