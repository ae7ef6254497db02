import { describe, expect, test, vi } from 'vitest';
import { HOUR_MS, MINUTE_MS, SECOND_MS } from '../../src/core/units.ts';
import { configSchema } from '../../src/store/config/schema.ts';
import { homeAt } from '../../src/store/home.ts';
import { Supervisor } from '../../src/supervise/supervisor.ts';
import { unitsOf } from '../../src/supervise/unit.ts';
import { verdictWith } from '../support/sandbox.ts';

const lit = (light, fields = {}) => ({
  light,
  reasons: [{ alert: 'mac_pressure_ram', resource: 'memory', light, ...fields }],
});
const programs = (entries = {}) =>
  Object.fromEntries(Object.entries(entries).map(([name, entry]) => [name, { command: ['x'], ...entry }]));

/** A supervisor on the default settings, with a made-up machine and clock. */
function rig({ agents = { a: {} }, services, ...rest } = {}) {
  const settings = configSchema.parse({
    supervise: { ...rest, agents: programs(agents), services: programs(services) },
  }).supervise;
  const units = unitsOf(settings, homeAt('/home'));
  const states = new Map();
  const machine = {
    now: HOUR_MS,
    light: {},
    alive: new Set(),
    paused: new Set(),
    resumed: new Set(),
    beats: {},
    losses: {},
    causes: [],
  };
  let events = [];
  const effects = {
    now: () => machine.now,
    verdict: () => verdictWith(machine.light),
    isPaused: (name) => machine.paused.has(name),
    takeResume: (name) => machine.resumed.delete(name),
    isAlive: (instanceId) => machine.alive.has(instanceId),
    hasLostPane: () => !!machine.hasLostPane,
    exitOf: async () => ({ text: 'it exited', isSuccess: !!machine.isSuccess }),
    look: ({ name }) => ({
      isAtRest: async () => !!machine.isAtRest,
      noteTurn: async (_, at) => ({ transcripts: [], at, isDone: !!machine.isAtRest && !machine.hasMoreToDo }),
      lossFrom: async () => machine.onLook?.() ?? machine.losses[name],
    }),
    lastStepIn: () => undefined,
    hasFinished: ({ isDone }) => !machine.hasNewTurn && isDone,
    messageMarks: () => machine.marks ?? (machine.messageAt ? [`${machine.messageAt}`] : []),
    closeEmptyPanes: async () => machine.onSweep?.(),
    lastMessageAt: () => machine.messageAt ?? 0,
    vacate: async () => machine.leftInPane,
    findRunning: async (name) => (machine.alive.has(name) ? name : undefined),
    lastHeartbeatAt: ({ name, heartbeats }) => Math.max(...[name, ...heartbeats].map((key) => machine.beats[key] ?? 0)),
    admit: async () => machine.onAdmit?.() ?? machine.refusal,
    async start({ name }, down) {
      if (machine.startFault) throw new Error(machine.startFault);
      machine.causes.push(down?.reason);
      machine.alive.add(name);
      return name;
    },
    async stop(_name, instanceId) {
      if (!machine.isUnkillable) machine.alive.delete(instanceId);
      return { ended: [], spared: [], failed: [] };
    },
    save: (saved) => machine.onSave?.(structuredClone(saved)),
    report: (name, event) => events.push(`${name} ${event}`),
  };
  let supervisor = new Supervisor(effects, states);
  return Object.assign(machine, {
    states,
    units,
    /** Runs some checks, and returns what happened in them. */
    async checks(count = 1, stepMs = settings.checkEvery) {
      events = [];
      for (let done = 0; done < count; done++) {
        machine.now += stepMs;
        await supervisor.check(units, settings);
      }
      return events;
    },
    glance: () => supervisor.glance(units, settings),
    restartSupervisor() {
      supervisor = new Supervisor(effects, states);
    },
  });
}

describe('starting', () => {
  test('not when it is stopped while the gate is being asked', async () => {
    const machine = rig();
    machine.onAdmit = () => void machine.paused.add('a');
    expect(await machine.checks(2)).toEqual([]);
  });

  test('one at a time: services, then the highest tier', async () => {
    const machine = rig({ agents: { low: {}, high: { tier: 2 }, kept: { tier: 'keep' } }, services: { db: {} } });
    expect(await machine.checks(30, SECOND_MS)).toEqual(['db started']);
    expect(await machine.checks(1, SECOND_MS)).toEqual(['kept started']);
    expect(await machine.checks(5)).toEqual(['high started', 'low started']);
  });

  test('never while RED, whatever the resource, and only when admitted', async () => {
    const machine = rig();
    machine.light = lit('RED', { resource: 'disk' });
    expect(await machine.checks(3)).toEqual([]);
    expect(machine.states.get('a').heldBy).toBe('the light is RED');
    Object.assign(machine, { light: { light: 'UNKNOWN' }, refusal: 'no room' });
    expect(await machine.checks(3)).toEqual([]);
    expect(machine.states.get('a').heldBy).toBe('no room');
    machine.refusal = undefined;
    expect(await machine.checks()).toEqual(['a started']);
  });

  test('what already runs is taken over, with or without the saved state', async () => {
    const machine = rig();
    await machine.checks();
    machine.restartSupervisor();
    expect(await machine.checks(2)).toEqual([]);
    machine.states.clear();
    expect(await machine.checks(2)).toEqual(['a adopted']);
  });

  test('a start that fails is tried again, and the first run gets no recovery prompt', async () => {
    const machine = rig();
    machine.startFault = 'no folder';
    expect(await machine.checks()).toEqual(['a start-failed']);
    expect(machine.states.get('a').down.text).toBe('it could not start: no folder');
    machine.startFault = undefined;
    expect(await machine.checks()).toEqual(['a started']);
    expect(machine.causes).toEqual([undefined]);
  });
});

describe('crashes', () => {
  async function secondsToRestart(machine) {
    machine.alive.clear();
    expect(await machine.checks(1, SECOND_MS)).toEqual(['a exited']);
    let seconds = 1;
    while ((await machine.checks(1, SECOND_MS)).length === 0) seconds++;
    return seconds;
  }

  test('each wait is twice the last up to the bound, then it gives up until resumed', async () => {
    const machine = rig({ maxBackoff: '5m' });
    await machine.checks();
    for (const seconds of [30, 60, 120, 240, 300]) expect(await secondsToRestart(machine)).toBe(seconds);
    machine.alive.clear();
    expect(await machine.checks(100)).toEqual(['a exited', 'a gave-up']);
    machine.resumed.add('a');
    expect(await machine.checks()).toEqual(['a restarted']);
    expect(await secondsToRestart(machine)).toBe(30);
    expect(machine.states.get('a').restarts).toBe(7);
  });

  test('a stable run starts the count again', async () => {
    const machine = rig();
    await machine.checks();
    await secondsToRestart(machine);
    await machine.checks(20);
    expect(await secondsToRestart(machine)).toBe(30);
  });

  test('a clock that is set back does not prolong the wait', async () => {
    const machine = rig();
    await machine.checks();
    machine.alive.clear();
    await machine.checks();
    expect(await machine.checks(1, -HOUR_MS)).toEqual(['a restarted']);
  });
});

test('a restart waits, and says so once, for what it would start a second time', async () => {
  const machine = rig();
  await machine.checks();
  machine.alive.clear();
  machine.leftInPane = 'train 12';
  expect(await machine.checks(50)).toEqual(['a exited', 'a held']);
  machine.leftInPane = undefined;
  expect(await machine.checks()).toEqual(['a restarted']);
});

describe('a task that is finished', () => {
  test.for([
    ['a reboot', (machine) => machine.restartSupervisor(), ['a finished']],
    ['a new turn', (machine) => Object.assign(machine, { hasNewTurn: true }), ['a exited', 'a restarted']],
    ['its exit hook', (machine) => Object.assign(machine.beats, { a: machine.now }), ['a finished']],
    ['a stop and a resume', (machine) => machine.resumed.add('a'), ['a finished']],
  ])('a client that waited at its prompt is gone after %s', async ([, act, events]) => {
    const machine = rig();
    machine.isAtRest = true;
    expect(await machine.checks(50)).toEqual(['a started', 'a held']);
    act(machine);
    machine.alive.clear();
    expect(await machine.checks(5)).toEqual(events);
  });

  test.for([
    ['a resume', (machine) => machine.resumed.add('a')],
    ['a new message', (machine) => Object.assign(machine, { messageAt: machine.now })],
  ])('is run again only for %s', async ([, ask]) => {
    const machine = rig();
    Object.assign(machine, { isSuccess: true, messageAt: machine.now });
    await machine.checks();
    machine.alive.clear();
    // The end of a pause during which it finished.
    machine.resumed.add('a');
    expect(await machine.checks(50)).toEqual(['a finished']);
    ask(machine);
    expect(await machine.checks()).toEqual(['a restarted']);
  });

  test.for([
    [{ agents: { a: { repeatable: true } } }, ['a exited', 'a restarted']],
    [{ agents: {}, services: { a: {} } }, ['a exited', 'a restarted']],
    [{ agents: {}, services: { a: { repeatable: false } } }, ['a finished']],
  ])('is run again if it is repeatable, as a service is: %j', async ([settings, events]) => {
    const machine = rig(settings);
    machine.isSuccess = true;
    await machine.checks();
    machine.alive.clear();
    expect(await machine.checks(5)).toEqual(events);
  });

  test('is not that of a client that awaits an answer or a timer: no hang, but its death is a crash', async () => {
    const machine = rig();
    Object.assign(machine, { isAtRest: true, hasMoreToDo: true, beats: { a: machine.now } });
    expect(await machine.checks(50)).toEqual(['a started', 'a held']);
    machine.alive.clear();
    expect(await machine.checks(5)).toEqual(['a exited', 'a restarted']);
  });

  test('is no hang, until a message waits', async () => {
    const machine = rig();
    machine.isAtRest = true;
    expect(await machine.checks(100)).toEqual(['a started', 'a held']);
    machine.messageAt = machine.now;
    expect(await machine.checks(3)).toEqual(['a hung', 'a restarted']);
  });

  test('is not begun anew after a shedding', async () => {
    const machine = rig();
    await machine.checks();
    Object.assign(machine, { isAtRest: true, light: lit('RED') });
    expect(await machine.checks()).toEqual(['a shed']);
    machine.light = {};
    expect(await machine.checks(5)).toEqual([]);
  });
});

describe('hangs', () => {
  test('15 minutes of silence on 5 checks in a row', async () => {
    const machine = rig();
    await machine.checks();
    expect(await machine.checks(33)).toEqual([]);
    expect(await machine.checks()).toEqual(['a hung']);
    expect(machine.alive.size).toBe(0);
    expect(await machine.checks()).toEqual(['a restarted']);
    expect(machine.causes).toEqual([undefined, 'hung']);
  });

  test('one heartbeat starts the count again, and so does a sleep of the machine', async () => {
    const machine = rig();
    await machine.checks(34);
    machine.beats.a = machine.now;
    expect(await machine.checks(33)).toEqual([]);
    expect(await machine.checks(1, 8 * HOUR_MS)).toEqual([]);
    expect(await machine.checks(15, MINUTE_MS)).toEqual([]);
  });

  test('a service hangs only if it has a heartbeat, and staleAfter 0 exempts an agent', async () => {
    const machine = rig({ agents: { a: { staleAfter: 0 } }, services: { db: {}, queue: { heartbeat: 'beat' } } });
    await machine.checks(3);
    expect(await machine.checks(40)).toEqual(['queue hung', 'queue restarted']);
  });

  test('no second copy starts while the first cannot be ended', async () => {
    const machine = rig();
    machine.isUnkillable = true;
    expect(await machine.checks(50)).toEqual(['a started', 'a hung']);
    machine.isUnkillable = false;
    expect(await machine.checks()).toEqual(['a restarted']);
  });
});

describe('shedding', () => {
  const fleet = { agents: { old: {}, young: {}, dear: { tier: 2 }, kept: { tier: 'keep' } }, services: { db: {} } };

  test('lowest tier and youngest first, one at a time, and back by tier only when GREEN', async () => {
    const machine = rig(fleet);
    await machine.checks(5);
    machine.light = lit('RED');
    expect(await machine.checks(30, SECOND_MS)).toEqual(['young shed']);
    expect(await machine.checks(5)).toEqual(['old shed', 'dear shed']);
    expect([...machine.alive]).toEqual(['db', 'kept']);
    for (const light of [lit('YELLOW'), { light: 'UNKNOWN' }]) {
      machine.light = light;
      expect(await machine.checks(2)).toEqual([]);
    }
    machine.light = {};
    expect(await machine.checks(4)).toEqual(['dear restarted', 'old restarted', 'young restarted']);
    expect(machine.states.get('old').failures).toBe(0);
  });

  test.each([
    ['YELLOW', lit('YELLOW'), {}],
    ['another resource', lit('RED', { resource: 'cpu' }), {}],
    ['an alert that is only clearing', lit('RED', { recovering: true }), {}],
    ['a played trace', { ...lit('RED'), source: 'trace' }, {}],
    ['shedAt never', lit('RED'), { shedAt: 'never' }],
  ])('not for %s', async (_, light, settings) => {
    const machine = rig(settings);
    await machine.checks();
    machine.light = light;
    expect(await machine.checks(3)).toEqual([]);
  });

  test('at YELLOW by choice, when nothing that would be shed is started either', async () => {
    const machine = rig({ shedAt: 'yellow', agents: { a: {}, b: {} } });
    await machine.checks();
    machine.light = lit('YELLOW');
    expect(await machine.checks(3)).toEqual(['a shed']);
    machine.light = { light: 'UNKNOWN', off: true };
    expect(await machine.checks(3)).toEqual(['a restarted', 'b started']);
  });
});

describe('a task is not given again', () => {
  test.for([false, true])('when its client is gone soon after its turn; paused: %s', async (isPaused) => {
    const machine = rig({ agents: { a: { staleAfter: 0 } } });
    await machine.checks();
    Object.assign(machine, { isAtRest: true, beats: { a: machine.now } });
    if (isPaused) machine.paused.add('a');
    await machine.checks();
    machine.paused.clear();
    machine.alive.clear();
    expect(await machine.checks(5)).toEqual(['a finished']);
  });

  test('when it is gone before its first check', async () => {
    const machine = rig();
    await machine.checks();
    machine.isAtRest = true;
    await machine.glance();
    machine.alive.clear();
    expect(await machine.checks(5)).toEqual(['a finished']);
  });

  test('when it is killed at its prompt after it was not shed', async () => {
    const machine = rig();
    await machine.checks();
    Object.assign(machine, { isAtRest: true, light: lit('RED'), losses: { a: 'vite 12 is running in it' } });
    await machine.checks(50);
    machine.alive.clear();
    expect(await machine.checks()).toEqual(['a finished']);
  });

  test('when the supervisor was killed as it started it', async () => {
    const machine = rig();
    const saves = [];
    machine.onSave = (saved) => saves.push(saved.get('a'));
    await machine.checks();
    machine.states.set('a', saves[0]);
    machine.isSuccess = true;
    machine.alive.clear();
    expect([saves.length, await machine.checks(5)]).toEqual([2, ['a finished']]);
  });

  test.for([
    [2, ['a finished']],
    [1, ['a exited', 'a restarted']],
  ])('when it ran on without its pane, unless it was only leaving: %i checks', async ([count, events]) => {
    const machine = rig();
    await machine.checks();
    machine.hasLostPane = true;
    await machine.checks(count);
    machine.alive.clear();
    expect(await machine.checks(2)).toEqual(events);
  });

  test('when it finishes while we look whether to shed it', async () => {
    const machine = rig();
    await machine.checks();
    Object.assign(machine, { isSuccess: true, light: lit('RED'), onLook: () => machine.alive.clear() });
    expect(await machine.checks(2)).toEqual(['a finished']);
  });

  test('for what is left in its inbox, but for a message that is sent a second time', async () => {
    const machine = rig();
    Object.assign(machine, { isSuccess: true, marks: ['heading', 'fix it'] });
    await machine.checks();
    Object.assign(machine, { marks: ['heading'], messageAt: machine.now + 1 });
    machine.alive.clear();
    expect(await machine.checks(5)).toEqual(['a finished']);
    machine.marks = ['heading', 'fix it'];
    expect(await machine.checks()).toEqual(['a restarted']);
  });

  test.for([
    [{}, true, ['b finished']],
    [{}, false, ['b started']],
    [{ repeatable: true }, true, ['b started']],
  ])('for a change of its name at work: %j, a success: %s', async ([entry, isSuccess, after]) => {
    const machine = rig({ agents: { a: entry } });
    await machine.checks();
    machine.units[0].name = 'b';
    expect(await machine.checks(5)).toEqual(['b held']);
    machine.alive.clear();
    machine.isSuccess = isSuccess;
    expect(await machine.checks(5)).toEqual(after);
  });
});

test('a pause that comes while we look still holds', async () => {
  const machine = rig();
  await machine.checks();
  Object.assign(machine, { light: lit('RED'), onLook: () => void machine.paused.add('a') });
  expect(await machine.checks()).toEqual([]);
});

test('a process is heard in the heartbeat file that it was started with', async () => {
  const machine = rig({ agents: { a: { heartbeat: '/old' } } });
  await machine.checks();
  machine.units[0].heartbeats[1] = '/new';
  Object.defineProperty(machine.beats, '/old', { get: () => machine.now });
  expect(await machine.checks(50)).toEqual([]);
});

test('empty panes are closed once a check, and nothing starts while tmux does not answer', async () => {
  const machine = rig({ agents: { a: {}, b: {} } });
  machine.onSweep = vi.fn(() => Promise.reject(new Error('tmux failed')));
  expect(await machine.checks()).toEqual(['a held', 'b held']);
  expect(machine.onSweep).toHaveBeenCalledOnce();
});

test('while paused nothing is restarted, shed or judged hung', async () => {
  const machine = rig({ agents: { a: {}, b: {} } });
  await machine.checks(2);
  machine.paused = new Set(['a', 'b']);
  machine.alive.delete('a');
  machine.light = lit('RED');
  expect(await machine.checks(60)).toEqual([]);
  Object.assign(machine, { paused: new Set(), resumed: new Set(['a', 'b']), light: {} });
  expect(await machine.checks(10)).toEqual(['a exited', 'a restarted']);
});

describe('work that would be lost', () => {
  test('keeps a silent agent running, which is said once, until that work is done', async () => {
    const machine = rig();
    machine.losses.a = 'curl 12 is running in it';
    expect(await machine.checks(100)).toEqual(['a started', 'a held']);
    expect(machine.states.get('a').heldBy).toBe('silent, but not restarted: curl 12 is running in it');
    machine.losses.a = undefined;
    expect([await machine.checks(), await machine.checks()]).toEqual([[], ['a hung']]);
  });

  test('sends the shedding on to the next agent', async () => {
    const machine = rig({ agents: { a: {}, b: { tier: 2 } } });
    await machine.checks(2);
    Object.assign(machine, { light: lit('RED'), losses: { a: 'git 12 is running in it' } });
    expect(await machine.checks(5)).toEqual(['a held', 'b shed']);
    expect([...machine.alive]).toEqual(['a']);
  });
});

test.each([
  [true, ['b finished']],
  [false, ['b started']],
])('an entry that is renamed after an unseen exit, a success: %s', async (isSuccess, expected) => {
  const machine = rig();
  await machine.checks();
  machine.alive.clear();
  machine.isSuccess = isSuccess;
  machine.units[0] = { ...machine.units[0], name: 'b' };
  expect(await machine.checks(2)).toEqual(expected);
});

test('an entry that was stopped stays down under a new name', async () => {
  const machine = rig();
  await machine.checks();
  machine.alive.clear();
  machine.paused.add('a');
  machine.units[0] = { ...machine.units[0], name: 'b' };
  expect(await machine.checks(2)).toEqual(['b finished']);
});
