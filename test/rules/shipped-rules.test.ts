import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { describe, expect, test } from 'vitest';
import { RESOURCES } from '../../src/core/verdict.ts';
import { BuiltinEngine } from '../../src/rules/engine/engine.ts';
import { formatExpression, partsOf, variablesOf } from '../../src/rules/parser/expression.ts';
import { parseLayers } from '../../src/rules/parser/layers.ts';
import { loadOverShipped, loadRuleSet, shippedLayer } from '../../src/rules/parser/load.ts';
import { parseRuleFile } from '../../src/rules/parser/parse-file.ts';
import { installedPath } from '../../src/store/installation.ts';
import { parseRules } from '../support/rules.ts';
import { playStory } from './play-story.ts';
import { STORIES } from './stories.ts';

const shipped = loadOverShipped();
const alertsOn = (os) => new BuiltinEngine(shipped, os).report().alerts.filter(({ isFeeder }) => !isFeeder);
const alerts = [...alertsOn('linux'), ...alertsOn('darwin')];
const textOf = (file) => readFileSync(installedPath('health.d', file), 'utf8');
const barsIn = (file) => textOf(file).replace(/^(?!#bar ).*/gm, '');
/** With the bars that several files read. */
const SHARED_BARS = { 'hold.conf': barsIn('hold.conf'), 'disk.conf': barsIn('disk.conf') };
const rulesOf = (file, text) => parseRules({ ...SHARED_BARS, [file]: text });
const statusesOf = (steps) => steps.map(([, , status]) => status);

describe.each(Object.entries(STORIES))('%s', (file, byAlert) => {
  // Each file alone, since a user's file may replace any other.
  const rules = rulesOf(file, textOf(file));

  test.each(Object.entries(byAlert))('%s fires and clears', (name, stories) => {
    for (const [n, steps] of stories.entries()) {
      expect(playStory(rules, name, steps), `story ${n}`).toEqual(statusesOf(steps));
    }
    const statuses = stories.flatMap(statusesOf).join(' ');
    expect(statuses).toMatch(/(WARNING|CRITICAL) CLEAR/);
  });

  test('no threshold can move by a quarter unnoticed', () => {
    const survivors = [...mutantsOf(textOf(file))].filter(({ text, rule }) => {
      const mutated = rulesOf(file, text);
      const own = Object.entries(byAlert).filter(([name]) => rule.startsWith(name));
      return (own.length > 0 ? own : Object.entries(byAlert)).every(([name, stories]) =>
        stories.every((steps) => playStory(mutated, name, steps).join() === statusesOf(steps).join()),
      );
    });
    expect(survivors.map(({ change }) => change)).toEqual([]);
  });
});

/** These rules' `calc` gives only the figure that is shown: their conditions do not read it. */
const SHOWN_ONLY = [
  'memory_running_out',
  'memory_leak',
  'disk_filling',
  'volume_filling',
  'inodes_filling',
  'files_filling',
  'watches_filling',
  'ports_filling',
];

/**
 * Each bar, and each number above 0 in a `calc`, `warn` or `crit`, made a quarter smaller and a quarter larger. What is
 * added to a bar or taken from it is a margin, which is left alone.
 */
function* mutantsOf(text) {
  for (const line of text.matchAll(/^ *(calc|warn|crit):(?:.*\\\n)*.*|^#bar (\w+)[^|]*/gm)) {
    const rule =
      line[2] ?? [...text.slice(0, line.index).matchAll(/(?:alarm|template): mac_pressure_(\w+)/g)].at(-1)[1];
    if (line[1] === 'calc' && SHOWN_ONLY.includes(rule)) continue;
    for (const number of line[0].matchAll(/(?<![\w.]|\$(?!mac_pressure)\w+\.[\w.]+ [-+] )\d[\d.]*/g)) {
      const start = line.index + number.index;
      // A level is a name, not an amount: below 4 there is only 2.
      for (const factor of rule === 'kernel_pressure' ? [0.5, 1.25] : [0.75, 1.25]) {
        const value = Number(number[0]) * factor;
        if (value === 0) continue;
        const change = `${rule} ${line[1] ?? 'bar'}+${number.index}: ${number[0]} to ${value}`;
        yield { rule, change, text: text.slice(0, start) + value + text.slice(start + number[0].length) };
      }
    }
  }
}

test('every shipped alert has a story, a resource, a fix and a row in the docs', () => {
  const told = Object.values(STORIES).flatMap((byAlert) => Object.keys(byAlert).map((name) => `mac_pressure_${name}`));
  expect(new Set(alerts.map(({ name }) => name))).toEqual(new Set(told));
  const docs = readFileSync(installedPath('docs/alerts.md'), 'utf8');
  for (const { name, component, info } of alerts) {
    expect(RESOURCES).toContain(component);
    expect(info).toMatch(/\w\. Fix: \w/);
    expect(docs).toContain(`| \`${name.replace('mac_pressure_', '')}\``);
  }
});

test("one system's text never shows on the other", () => {
  expect(alertsOn('linux').filter(({ info }) => /macOS/.test(info))).toEqual([]);
  expect(alertsOn('darwin').filter(({ info }) => /macOS/.test(info))).toHaveLength(2);
  expect(alertsOn('darwin').filter(({ name }) => /stall/.test(name))).toEqual([]);
});

test('a shipped rule that read a variable that does not exist would not load', () => {
  const misspelt = textOf('memory.conf').replace('$mac_pressure_swap_out >', '$mac_pressure_swap_ot >');
  expect(() => rulesOf('memory.conf', misspelt)).toThrow(/memory\.conf:\d+.*mac_pressure_swap_ot/);
});

test('no bar stands twice, and every bar is read, within its range', () => {
  const { rules, bars } = loadRuleSet();
  const read = new Set(rules.flatMap((rule) => rule.bars));
  expect([...bars.keys()].filter((name) => !read.has(name))).toEqual([]);
  expect([...bars.values()].filter((bar) => bar.movedAt || bar.value < bar.least || bar.value > bar.most)).toEqual([]);
  const texts = Object.values(shippedLayer());
  expect(texts.join('\n').match(/^ *# *bar +\w+\./gim)).toHaveLength(bars.size);
});

test("a user's rule can still read the feeders that mark a recovery", () => {
  const calc = ['cpu', 'ram', 'swap_in', 'memory_stall'].map((name) => `$mac_pressure_${name}_calm_since`).join(' + ');
  const mine = `alarm: mine\non: mac_pressure.cpu\nevery: 5s\ncalc: ${calc}`;
  expect(() => parseLayers([shippedLayer(), { 'mine.conf': mine }])).not.toThrow();
});

test('any shipped file can be switched off by an empty one of its name', () => {
  for (const path of Object.keys(shippedLayer())) {
    expect(() => parseLayers([shippedLayer(), { [basename(path)]: '' }]), path).not.toThrow();
  }
});

test('no clearing bar stands as a number beside its named bar', () => {
  const { bars } = loadRuleSet();
  const fixed = Object.entries(shippedLayer())
    .flatMap(([path, text]) => parseRuleFile(text, path).rules)
    .flatMap((rule) => [rule.calc, rule.warn, rule.crit].filter(Boolean).flatMap(partsOf))
    .filter(({ type, operands }) => type === 'choice' && variablesOf(operands[0]).includes('status'))
    .filter(({ operands: [, ...branches] }) =>
      branches.some(({ name }, n) => bars.has(name) && branches[1 - n].type === 'number'),
    );
  expect(fixed.map(formatExpression)).toEqual([]);
});
