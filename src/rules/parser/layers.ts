// Lays the user's rules and bars over the shipped ones.
import { basename } from 'node:path';
import { badInput } from '../../core/errors.ts';
import { largest } from '../../core/lists.ts';
import { spellingAdvice } from '../../core/spelling.ts';
import { checkVariables } from './check-variables.ts';
import { fillBars, variablesRead } from './fill-bars.ts';
import type { Line } from './lines.ts';
import { type NamedBar, parseBarValue } from './named-bar.ts';
import { parseRuleFile, type RuleFile } from './parse-file.ts';
import { atPlace, quoted, RuleProblem } from './problem.ts';
import { isFeeder, type Rule } from './rule.ts';

export const MAX_RULES = 500;

/** The text of each file of one folder, by its path. */
export type Layer = Record<string, string>;

export interface RuleSet {
  /** In force, with the value of each bar filled in. */
  rules: Rule[];
  /** Those of a replaced file too, since other rules may still read them. */
  bars: Map<string, NamedBar>;
  /** The rules that are not in force, each with the user's file or `file:line` that took its place. */
  replaced: { rule: Rule; by: string }[];
}

const fileName = (path: string): string => basename(path).toLowerCase();

function checkUnique(items: { name: string; place?: string }[], verb: string, mend: string): void {
  const places = new Map<string, string | undefined>();
  for (const { name, place } of items) {
    if (places.has(name)) throw badInput(`${place}: ${name} is already ${verb} at ${places.get(name)}; ${mend}`);
    places.set(name, place);
  }
}

export function barNamed(name: string, bars: Map<string, NamedBar>): NamedBar {
  const bar = bars.get(name);
  if (bar) return bar;
  const advice = spellingAdvice(name, [...bars.keys()], 'mac-pressure threshold lists them');
  throw new RuleProblem(`there is no bar ${quoted(name)}; ${advice}`);
}

function move({ key, value, place }: Line, bars: Map<string, NamedBar>): void {
  const bar = barNamed(key, bars);
  bars.set(key, { ...bar, value: parseBarValue(value, bar), movedAt: place });
}

function layBars(files: RuleFile[], bars: Map<string, NamedBar>): void {
  const declared = files.flatMap((file) => file.bars);
  const moves = files.flatMap((file) => file.moves);
  checkUnique(declared, 'declared', 'remove one of the two');
  for (const bar of declared) bars.set(bar.name, bar);
  for (const line of moves) atPlace(line.place, () => move(line, bars));
  const moved = moves.map(({ key, place }) => ({ name: key, place }));
  checkUnique(moved, 'moved', 'remove one of the two');
}

/** The alert that a feeder is named after, as `ram` for `ram_calm_since`. */
const alertFedBy = (feeder: Rule, rules: Rule[]): Rule | undefined =>
  largest(
    rules.filter((rule) => !isFeeder(rule) && feeder.name.startsWith(`${rule.name}_`)),
    ({ name }) => name.length,
  );

/** A replaced alert's feeders go with it unless they are still read. Those that only others read are marked as stray. */
function orphansAmong(kept: Rule[], earlier: Rule[], own: Rule[]): Map<Rule, Rule> {
  const orphans = new Map<Rule, Rule>();
  for (const feeder of kept.filter(isFeeder)) {
    const alert = alertFedBy(feeder, earlier);
    const successor = own.find(({ name }) => name === alert?.name);
    if (!successor) continue;
    orphans.set(feeder, successor);
    feeder.isStray = !own.some((rule) => variablesRead(rule).includes(feeder.name));
  }
  const readers = new Set([...own, ...kept.filter((rule) => !orphans.has(rule))]);
  for (const reader of readers) {
    const names = variablesRead(reader);
    for (const feeder of orphans.keys()) if (names.includes(feeder.name) && orphans.delete(feeder)) readers.add(feeder);
  }
  return orphans;
}

function layRules(files: RuleFile[], { rules: earlier, replaced }: RuleSet): Rule[] {
  const own = files.flatMap((file) => file.rules);
  const named = own.map(({ name, places }) => ({ name, place: places.name }));
  checkUnique(named, 'defined', 'rename it, or remove one of the two');
  const replacementOf = (rule: Rule): string | undefined =>
    own.find(({ name }) => name === rule.name)?.places.name ??
    files.find(({ path }) => fileName(path) === fileName(fileOf(rule.places.name)))?.path;
  const orphans = orphansAmong(
    earlier.filter((rule) => !replacementOf(rule)),
    earlier,
    own,
  );
  // A rule stands where the one of its name stood, since the order is that of `watch`.
  const laid = earlier.flatMap((rule) => {
    const by = replacementOf(rule) ?? orphans.get(rule)?.places.name;
    if (by) replaced.push({ rule, by });
    return by ? own.filter(({ name }) => name === rule.name) : rule;
  });
  return [...new Set([...laid, ...own])];
}

export const fileOf = (place = ''): string => place.replace(/:\d+$/, '');

/**
 * A later layer's rule replaces an earlier one's of that name, and its file the whole file of that name. Throws bad
 * input that names the file, the line and the cause.
 */
export function parseLayers(layers: Layer[]): RuleSet {
  const set: RuleSet = { rules: [], bars: new Map(), replaced: [] };
  for (const layer of layers) {
    const files = Object.entries(layer).map(([path, text]) => parseRuleFile(text, path));
    layBars(files, set.bars);
    set.rules = layRules(files, set);
  }
  const surplus = set.rules[MAX_RULES];
  if (surplus) throw badInput(`${surplus.places.name}: there are over ${MAX_RULES} rules`);
  checkVariables(set.rules, [...set.bars.keys()]);
  return { ...set, rules: set.rules.map((rule) => fillBars(rule, set.bars)) };
}
