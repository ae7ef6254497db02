import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BuiltinEngine } from '../../../src/rules/engine/engine.ts';
import { Window } from '../../../src/rules/engine/window.ts';
import { rulesOf, ruleText, sampleAt } from '../../support/netdata.ts';

const START = 1_000_000;

function engineOf(...texts) {
  const engine = new BuiltinEngine(rulesOf(...texts), 'linux');
  const feed = (second, used, charts = {}) => {
    engine.feed(sampleAt((START + second) * 1000, { ram: { used }, ...charts }));
    return engine.report().alerts;
  };
  /** The first alert after each `[second, used]`. */
  const play = (field, ...steps) => steps.map((step) => feed(...step)[0][field]);
  return { engine, feed, play };
}

test("reports the rule's wording, and nothing before the first sample", () => {
  const { engine, feed } = engineOf(
    ruleText('a', 'calc: $used ; crit: $this > 1 ; units: x ; info: Fix it ; component: Memory'),
    ruleText('b', 'calc: 1'),
  );
  expect(engine.report()).toMatchObject({
    engine: 'builtin',
    alerts: [{ status: 'UNINITIALIZED', value: null }, { status: 'UNINITIALIZED' }],
  });
  const chart = 'mac_pressure.ram';
  expect(feed(0, 2)).toEqual([
    {
      name: 'a',
      chart,
      status: 'CRITICAL',
      value: 2,
      units: 'x',
      info: 'Fix it',
      component: 'memory',
      isFeeder: false,
    },
    { name: 'b', chart, status: 'UNDEFINED', value: 1, units: '% of RAM', info: '', component: '', isFeeder: true },
  ]);
});

test.for([
  ['warn: 0', 'CLEAR'],
  ['crit: 0', 'CLEAR'],
  ['warn: 1 ; crit: 0', 'WARNING'],
  ['warn: 1 ; crit: 1', 'CRITICAL'],
  ['warn: nan', 'UNDEFINED'],
  ['warn: inf ; crit: inf', 'UNDEFINED'],
  ['warn: 1 ; crit: nan', 'WARNING'],
  ['calc: 1 / 0 ; warn: $this > 0', 'CLEAR'],
  ['warn: $mac_pressure.cpu.busy >= 0', 'CLEAR'],
])('%s is %s', ([lines, status]) => {
  expect(engineOf(ruleText('a', lines)).feed(0, 1)[0].status).toBe(status);
});

test('a lookup waits for its window, and weighs each sample by its time', () => {
  const { play } = engineOf(ruleText('a', 'lookup: average -10s'));
  expect(play('value', [0, 10], [8, 10], [9, 20], [9.5, 99], [14, 40], [24, null])).toEqual([
    null,
    null,
    11,
    11,
    26,
    null,
  ]);
});

test('a gap of over 30 s is not measured', () => {
  const { play } = engineOf(ruleText('a', 'lookup: sum -60s at -1s'));
  expect(play('value', [0, 1], [30, 1], [60, 1], [91, 1], [92, 1])).toEqual([null, null, 60, 30, 30]);
});

test('adds the dimensions that were measured', () => {
  const { feed } = engineOf(ruleText('a', 'lookup: max -1s', 'swap_io'));
  expect(feed(0, 0, { swap_io: { in: 2, out: 3 } })[0].value).toBe(5);
  expect(feed(1, 0, { swap_io: { in: 2, out: null } })[0].value).toBe(2);
});

test('$this is the previous result, and a rule runs once a period', () => {
  const { play } = engineOf(ruleText('a', 'calc: ($this > 0) ? ($this + 1) : (1) ; every: 4s'));
  expect(play('value', [0], [3], [4], [7], [10])).toEqual([1, 1, 2, 2, 3]);
});

const HOLD = [
  ruleText(
    'a',
    'calc: $used ; warn: ($this > 85) OR (($status >= $WARNING) AND (($calm == 0) OR (($now - $calm) < 20)))',
  ),
  ruleText('calm', 'calc: ($used >= 80) ? (0) : (($this > 0) ? ($this) : ($now))'),
];

test('holds an alert for its clear time, even across a clock set back', () => {
  const statuses = ['CLEAR', 'WARNING', 'WARNING', 'WARNING', 'WARNING', 'CLEAR'];
  expect(engineOf(...HOLD).play('status', [0, 85], [2, 86], [4, 80], [6, 0], [25, 0], [26, 0])).toEqual(statuses);
  expect(engineOf(...HOLD).play('status', [0, 85], [2, 86], [6, 0], [-900, 0], [-882, 0], [-881, 0])).toEqual(statuses);
});

test('a calc reads a later rule after it has run, and a template reads its own chart', () => {
  const { feed } = engineOf(
    ruleText('a', 'calc: $b + $elsewhere', 'hog', 'template'),
    ruleText('b', 'calc: $cpu', 'hog', 'template'),
    ruleText('elsewhere', 'calc: $used + (($elsewhere > 0) ? (0) : (0))'),
  );
  const alerts = feed(0, 100, { hog_1: { cpu: 1 }, hog_2: { cpu: 2 } });
  expect(alerts.slice(0, 3).map(({ value }) => value)).toEqual([101, 102, null]);
});

test('a reload keeps what has not changed', () => {
  const average = (bar, window = 4) => ruleText('b', `lookup: average -${window}s ; warn: $this > ${bar}`);
  const { engine, play } = engineOf(...HOLD, average(1));
  play('status', [0, 90], [4, 82]);
  const after = (...texts) => {
    engine.setRules(rulesOf(...texts));
    return engine.report().alerts.map(({ status }) => status);
  };
  expect(after(...HOLD, average(99))).toEqual(['WARNING', 'UNDEFINED', 'CLEAR']);
  expect(after(HOLD[0].replace('85', '95'), HOLD[1], average(99, 3))).toEqual(['CLEAR', 'UNDEFINED', 'UNINITIALIZED']);
});

test('a window gives what a list of its seconds gives', () => {
  const reduce = {
    sum: (list) => list.reduce((a, b) => a + b),
    average: (list) => reduce.sum(list) / list.length,
    min: (list) => list.reduce((a, b) => (Math.abs(b) <= Math.abs(a) ? b : a)),
    max: (list) => list.reduce((a, b) => (Math.abs(b) >= Math.abs(a) ? b : a)),
  };
  const lookups = fc.record({
    method: fc.constantFrom(...Object.keys(reduce)),
    windowSeconds: fc.integer({ min: 1, max: 20 }),
    offsetSeconds: fc.nat(8),
  });
  const steps = fc.array(
    fc.tuple(fc.integer({ min: 1, max: 10 }), fc.option(fc.integer({ min: -9, max: 9 }), { nil: NaN })),
  );
  const property = fc.property(lookups, steps, (lookup, series) => {
    const window = new Window(lookup);
    const seconds = [];
    for (const [length, value] of series) {
      window.add(seconds.length, seconds.length + length, value);
      seconds.push(...Array(length).fill(value));
      const end = Math.max(0, seconds.length - lookup.offsetSeconds);
      const inside = seconds.slice(Math.max(0, end - lookup.windowSeconds), end).filter((each) => !Number.isNaN(each));
      if (inside.length === 0) expect(window.result()).toBeNaN();
      else expect(window.result()).toBeCloseTo(reduce[lookup.method](inside), 9);
    }
  });
  fc.assert(property, { numRuns: 500 });
});

test('a rule is evaluated again only after a change to a value that it read', () => {
  const { feed } = engineOf(
    ruleText('a', 'calc: 1 ; warn: ($used > 50) AND ($b > 5)'),
    ruleText('b', 'calc: $mac_pressure.cpu.busy'),
  );
  const at = (second, used, busy) => feed(second * 100, used, { cpu: { busy } })[0];
  at(0, 10, 1);
  const calm = at(1, 10, 1);
  expect(at(2, 10, 9)).toBe(calm);
  expect([at(3, 60, 9), at(4, 60, 9), at(5, 60, 1)].map(({ status }) => status)).toEqual([
    'WARNING',
    'WARNING',
    'CLEAR',
  ]);
});
