import { describe, expect, test } from 'vitest';
import { GiB } from '../../src/core/units.ts';
import { Judge } from '../../src/verdict/judge.ts';
import { agent, child, several, T0 } from '../support/snapshots.ts';
import { alertOn, blamed, culpritsFor, RAM, RECOVERING_RAM, verdictFor } from './blame.ts';

const RED = alertOn('cpu', 'cpu', { status: 'CRITICAL' });
const LEFT = { processes: [{ pid: 10, kind: 'test', owner: 5, gib: 4 }] };

describe('the light', () => {
  test('is GREEN with nothing raised, and carries the room for admission', () => {
    expect(verdictFor({}, [{ ...RAM, status: 'CLEAR' }])).toEqual({
      v: 1,
      light: 'GREEN',
      at: T0 + 30_000,
      expiresAt: T0 + 60_000,
      engine: 'builtin',
      source: 'live',
      reasons: [],
      culprits: [],
      leftovers: [],
      leftoverCount: 0,
      blind: [],
      room: { ramBytes: 16 * GiB, availableBytes: 2 * GiB, cores: 8, load1: 1 },
    });
  });

  test.each([
    ['a warning', {}, [RAM], 'YELLOW'],
    ['the worst of two', {}, [RAM, RED], 'RED'],
    ['a failed side probe', { cpu: null }, [], 'GREEN'],
    ['no memory reading', { memory: null }, [], 'UNKNOWN'],
    ['an alert, with no memory reading', { memory: null }, [RED], 'RED'],
    ['a recovery', {}, [RECOVERING_RAM], 'YELLOW'],
    ['a recovery that cannot be seen', { memory: null }, [RECOVERING_RAM], 'UNKNOWN'],
    ['an alert beside such a recovery', { memory: null }, [RECOVERING_RAM, RED], 'RED'],
  ])('for %s', (_, machine, alerts, light) => {
    expect(verdictFor(machine, alerts).light).toBe(light);
  });

  test('says why it is UNKNOWN', () => {
    expect(verdictFor({ memory: null }, [RECOVERING_RAM])).toMatchObject({
      fault: { cause: 'memory cannot be measured', mend: 'mac-pressure doctor' },
      blind: ['memory'],
      reasons: [],
    });
  });

  test('lists the rules whose window is still filling, but not their feeders', () => {
    const filling = [RAM, RECOVERING_RAM].map((alert) => ({ ...alert, status: 'UNINITIALIZED' }));
    expect(verdictFor({}, filling)).toMatchObject({ light: 'GREEN', blind: ['mac_pressure_ram'] });
  });

  test.each([
    ['YELLOW', 'WARNING', 'GREEN'],
    ['YELLOW', 'CRITICAL', 'RED'],
    ['RED', 'WARNING', 'GREEN'],
    ['RED', 'CRITICAL', 'GREEN'],
  ])('a snooze of %s makes a %s %s', (light, status, shown) => {
    const silences = { snoozed: [{ alert: RAM.name, until: T0 + 60_000, light }], kept: [] };
    expect(verdictFor({}, [{ ...RAM, status }], { silences }).light).toBe(shown);
  });

  test('leaves out a snoozed alert until its time, and lists what is silenced', () => {
    const snoozed = (until) => ({ silences: { snoozed: [{ alert: RAM.name, until }], kept: [] } });
    expect(verdictFor({}, [RAM], snoozed(T0 + 30_001))).toMatchObject({
      light: 'GREEN',
      silenced: snoozed(T0 + 30_001).silences,
    });
    expect(verdictFor({}, [RAM], snoozed(T0 + 30_000))).toMatchObject({ light: 'YELLOW', silenced: undefined });
    const silences = { snoozed: [], kept: [{ pid: 1, startedAt: 1, name: 'x' }] };
    expect(verdictFor({}, [], { silences }).silenced).toEqual(silences);
  });
});

describe('reasons', () => {
  const reasonOf = (fields) => verdictFor({}, [{ ...RAM, ...fields }]).reasons[0];

  test('part the trouble from the advice', () => {
    const reason = { alert: RAM.name, resource: 'memory', light: 'YELLOW', text: 'It is bad (90%)', advice: 'mend it' };
    expect(reasonOf({})).toEqual(reason);
  });

  test.each([
    [{ info: 'call\nme' }, 'mac_pressure_ram (90%): call me'],
    [{ info: '', units: '' }, 'mac_pressure_ram (90)'],
    [{ value: 1.26, units: 'MiB/s' }, 'It is bad (1.3 MiB/s)'],
    [{ value: 10.4, units: '% used' }, 'It is bad (10% used)'],
    [{ value: 300, units: 'seconds left' }, 'It is bad (5 min left)'],
    [{ value: null }, 'It is bad (not measured)'],
  ])('word %j', (fields, text) => {
    expect(reasonOf(fields).text).toBe(text);
  });

  test("a user's rule without a known component has a reason and no culprit", () => {
    expect(verdictFor(LEFT, [{ ...RAM, component: 'gpu' }])).toMatchObject({
      reasons: [{ resource: 'other' }],
      culprits: [],
    });
  });

  test('say that the machine is recovering, and blame nobody', () => {
    expect(verdictFor(LEFT, [RECOVERING_RAM])).toMatchObject({
      reasons: [{ text: 'Recovering from: It is bad (now 90%)', recovering: true }],
      culprits: [],
    });
  });

  test('come worst first, then by how soon the resource hurts, and once for each rule', () => {
    const resources = ['gpu', 'cpu', 'docker', 'ptys', 'disk', 'processes', 'memory'];
    const alerts = [
      RECOVERING_RAM,
      ...resources.map((name) => alertOn(name, name)),
      alertOn('z', 'cpu', { status: 'CRITICAL' }),
    ];
    const names = verdictFor({}, [...alerts, alertOn('a', 'cpu'), alertOn('a', 'cpu')]).reasons.map(({ alert }) =>
      alert.slice(13),
    );
    expect(names).toEqual(['z', 'memory', 'processes', 'disk', 'ptys', 'docker', 'a', 'cpu', 'gpu']);
  });

  test('one that is recovering comes last, and only while nothing else of its resource is short', () => {
    const namesBeside = (other) => verdictFor({}, [RECOVERING_RAM, other]).reasons.map(({ alert }) => alert.slice(13));
    expect(namesBeside(alertOn('cpu', 'cpu'))).toEqual(['cpu', 'ram']);
    expect(namesBeside(alertOn('leak', 'memory'))).toEqual(['leak']);
  });
});

describe('culprits', () => {
  test("each alert's best comes first, nothing comes twice, and there are at most five", () => {
    const big = ['a', 'b', 'c', 'd'].map((name, n) => ({ pid: 10 + n, name, kind: 'test', owner: 5, gib: 3 - n / 10 }));
    const busy = ['e', 'f', 'g'].map((name, n) => ({ pid: 20 + n, name, kind: 'test', owner: 5, cores: 1 - n / 10 }));
    const alerts = [RAM, alertOn('swap_io', 'memory'), alertOn('load', 'cpu')];
    expect(blamed({ processes: [...big, ...busy] }, alerts)).toEqual([
      'kill 10',
      'kill 20',
      'kill 11',
      'kill 21',
      'kill 12',
    ]);
  });

  test('part of a group that is already named is not named again', () => {
    const processes = [agent(5), child(10, 5, { gib: 3, cores: 1 }), child(11, 5, { ppid: 10, gib: 1 })];
    expect(blamed({ processes }, [RAM, alertOn('hog_1', 'cpu')])).toEqual(['kill 10 11']);
  });

  test('names stay text', () => {
    const name = 'x"\n$(rm -rf ~)\u001b[31m';
    const machine = {
      processes: [agent(5), child(10, 5, { name, gib: 4 })],
      sessions: [{ pid: 5, client: 'codex', project: name }],
    };
    const [{ text, processes }] = culpritsFor(machine);
    expect(text).toBe('"x____rm -rf ____31m" process 10 of Codex session 5 in "x____rm -rf ____31m": 4.0 GiB');
    expect(processes[0].name).toBe('x____rm -rf ____31m');
  });

  test('an id lasts as long as its group, also over a restart, and is never used for another', () => {
    let judge = new Judge();
    const idAt = (seconds, pid) =>
      verdictFor({ processes: [{ pid, kind: 'test', owner: 5, gib: 4 }] }, [RAM], { seconds, judge }).culprits[0].id;
    const id = idAt(10, 10);
    expect(id).toMatch(/^c[0-9a-z]+$/);
    expect(idAt(70, 11)).toBe(id);
    judge = new Judge(JSON.parse(JSON.stringify(judge.save())));
    expect(idAt(500, 11)).toBe(id);
    expect(idAt(561, 12)).not.toBe(id);
  });

  test('what is remembered of ids is bounded, and the least lately named goes first', () => {
    const judge = new Judge('not what was saved');
    const name = (label) =>
      verdictFor({ processes: several(20, 10, { name: label, kind: 'test', owner: 5, gib: 1 }) }, [RAM], {
        seconds: 0,
        judge,
      });
    for (let n = 0; n < 40; n++) for (const label of ['often', `once${n}`]) name(label);
    expect(judge.save()).toHaveLength(32);
    expect(judge.save().at(-2)).toEqual([
      'leftover/test/often',
      expect.objectContaining({ births: expect.toSatisfy((b) => b.length === 16) }),
    ]);
  });
});
