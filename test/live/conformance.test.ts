// The same series and the same rules go to the real Netdata and to the built-in engine, each on its own.
import { mkdtempSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Daemon } from '../../src/netdata/instance/daemon.ts';
import { findNetdata } from '../../src/netdata/instance/find.ts';
import { BuiltinEngine } from '../../src/rules/engine/engine.ts';
import { partsOf, variablesOf } from '../../src/rules/parser/expression.ts';
import { loadOverShipped } from '../../src/rules/parser/load.ts';
import { chartsFor } from '../../src/signals/charts.ts';
import { homeAt } from '../../src/store/home.ts';
import { needsProgram } from '../support/needs.ts';
import { rulesOf, ruleText } from '../support/netdata.ts';
import { until } from '../support/until.ts';

const PERIOD_SECONDS = 2;
const WINDOW_SECONDS = 6;
const [STRAIN_FROM, STRAIN_TO, END] = [14, 32, 60];

/** Windows, and the times that a condition compares with `$now`, the time watched or its own duration. */
function shortened(rule) {
  if (rule.lookup) rule.lookup.windowSeconds = WINDOW_SECONDS;
  if (rule.lookup?.offsetSeconds) rule.lookup.offsetSeconds = PERIOD_SECONDS;
  const isDuration = (name) => name === 'now' || (name === 'this' && variablesOf(rule.calc).includes('now'));
  for (const part of [rule.calc, rule.warn, rule.crit].filter(Boolean).flatMap(partsOf)) {
    const [left, right] = /^[<>]/.test(part.operator) ? part.operands : [];
    const isTime = variablesOf(left).some((name) => isDuration(name) || name.endsWith('.watched'));
    if (isTime && right.value > WINDOW_SECONDS) right.value = WINDOW_SECONDS;
  }
  return rule;
}

const VALUES = {
  precedence: ['calc: 1 + 2 * 3 - 8 / 4', 5],
  from_left: ['calc: 20 - 5 - 3', 12],
  logic: ['calc: 1 AND 0 OR NOT 0', 1],
  signs: ['calc: abs(-3) - -2', 5],
  null_sum: ['calc: $mac_pressure.swap.used + 1', null],
  null_compared: ['calc: ($mac_pressure.swap.used > 0) + ($mac_pressure.swap.used <= 0)', 0],
  null_found: ['calc: ($mac_pressure.swap.used == nan) ? 7 : 8', 7],
  null_lookup: ['lookup: average -6s of used', null, 'swap'],
  by_zero: ['calc: 1 / 0', null],
  statuses: ['calc: $CLEAR + 10 * $WARNING + 100 * $CRITICAL + $UNDEFINED', 430],
  fraction: ['calc: $used * 2', 100.5],
  two_dimensions: ['lookup: average -6s of free,total', 1500, 'disk'],
};

const GRAMMAR = [
  ...Object.entries(VALUES).map(([name, [lines, , on]]) => ruleText(name, lines, on)),
  ruleText('by_average', 'lookup: average -6s of used ; warn: $this > 70'),
  ruleText('by_max', 'lookup: max -6s of used ; crit: $this > 70'),
  ruleText('by_sum', 'lookup: sum -6s of used ; warn: $this > 450'),
  ruleText('by_offset', 'lookup: min -6s at -4s of used ; warn: $this > 70'),
  ruleText('by_size', 'lookup: max -6s of per_core ; warn: $this < 0', 'load'),
  ruleText('by_others', 'calc: $by_max + $mac_pressure.cpu.busy ; warn: $this > 150'),
  ruleText('slot_now', 'calc: $cpu', 'hog', 'template'),
  ruleText('by_slot', 'calc: $slot_now ; warn: $this > 50', 'hog', 'template'),
];

/** Calm and strained. The rest go from nothing to far past every bar, so that no bar is crossed slowly. */
const LEVELS = {
  'ram.used': [50.25, 99],
  'cpu.busy': [10, 100],
  'memory.total': [16_384, 16_384],
  'memory.available': [8000, 200],
  'memory.model': [0, 0],
  'compressor.pageable': [12_000, 12_000],
  'swap.used': [null, null],
  'disk.free': [500, 1],
  'disk.total': [1000, 1000],
  'docker_restarts.quiet': [3600, 1],
  'monitor.watched': [9000, 9000],
  'kernel_pressure.level': [1, 4],
  'load.per_core': [-1, 9],
  'hog_2.cpu': [0, 0],
  'hog.data': [0, 0],
  'volume.free': [500_000, 100],
  'volume.total': [1e6, 1e6],
  'inodes.free': [5e6, 100],
  'inodes.total': [1e7, 1e7],
};

const levelsOf = (chart, dimension) => LEVELS[`${chart.split('.')[1]}.${dimension}`];

function sampleOf(os, second) {
  const phase = Number(second >= STRAIN_FROM && second < STRAIN_TO);
  const valuesOf = ({ id, context, dimensions }) =>
    dimensions.map((name) => [name, (levelsOf(id, name) ?? levelsOf(context, name) ?? [0, 50_000])[phase]]);
  const charts = Object.fromEntries(chartsFor(os).map((chart) => [chart.id, Object.fromEntries(valuesOf(chart))]));
  return { at: Date.now(), charts, subjects: { 'mac_pressure.hog_1': phase ? "it's\nnode" : 'idle' } };
}

function note(history, key, status, second) {
  history[key] ??= [];
  if (status !== 'UNINITIALIZED' && history[key].at(-1)?.status !== status) history[key].push({ status, second });
}

test.concurrent.for(['linux', 'darwin'])('the same transitions on %s', async (os, context) => {
  needsProgram(context, 'netdata');
  // Below the strain's length, so that the hold of `ram` is as long as its pressure.
  const bars = mkdtempSync(join(homedir(), 'bars-'));
  writeFileSync(join(bars, 'bars.conf'), 'hold.shortest = 5\n');
  const shipped = loadOverShipped(bars);
  const rules = [...shipped.map(shortened), ...rulesOf(...GRAMMAR)];
  for (const rule of rules) rule.everySeconds = PERIOD_SECONDS;
  const home = homeAt(mkdtempSync(join(homedir(), 'home-')));
  const instance = { folder: join(home.state, 'netdata'), installed: findNetdata(), os, rules, fleet: {} };
  const netdata = new Daemon(home, instance, () => {});
  context.onTestFinished(() => netdata.stop('done'));
  const builtin = new BuiltinEngine(rules, os);
  await until('the plugin', async () => netdata.hasPlugin() && (await netdata.ask().catch(() => false)));

  const [ours, theirs] = [{}, {}];
  const start = Math.ceil(Date.now() / 1000);
  let alarms = {};
  const listening = setInterval(async () => {
    ({ alarms = alarms } = await netdata.ask().catch(() => ({})));
    for (const [key, { status, last_updated }] of Object.entries(alarms))
      if (!key.includes('rules_stamp')) note(theirs, key, status, last_updated - start);
  }, 500);
  context.onTestFinished(() => clearInterval(listening));
  for (let second = 0; second < END; second = Math.floor(Date.now() / 1000) - start + 1) {
    await sleep((start + second) * 1000 + 50 - Date.now());
    const sample = sampleOf(os, second);
    netdata.send(sample);
    builtin.feed(sample);
    for (const { chart, name, status } of builtin.report().alerts) note(ours, `${chart}.${name}`, status, second);
  }

  const statuses = (history) => Object.entries(history).map(([key, steps]) => [key, steps.map((step) => step.status)]);
  expect(Object.fromEntries(statuses(theirs))).toEqual(Object.fromEntries(statuses(ours)));
  const late = Object.keys(ours).filter((key) =>
    ours[key].some(({ second }, step) => step > 0 && Math.abs(second - theirs[key][step].second) > 2 * PERIOD_SECONDS),
  );
  expect(late.map((key) => ({ key, builtin: ours[key], netdata: theirs[key] }))).toEqual([]);

  const { alerts } = builtin.report();
  const unmoved = alerts.filter(({ chart, name, isFeeder }) => !isFeeder && ours[`${chart}.${name}`].length < 3);
  expect(unmoved.filter(({ chart }) => chart !== 'mac_pressure.hog_2').map(({ name }) => name)).toEqual([]);
  for (const [name, [, value]] of Object.entries(VALUES)) {
    const alert = alerts.find((each) => each.name === name);
    expect([name, alert.value, alarms[`${alert.chart}.${name}`].value]).toEqual([name, value, value]);
  }
});
