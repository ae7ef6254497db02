import type { ChartSpec } from '../../core/chart.ts';
import { spellingAdvice } from '../../core/spelling.ts';
import { LIGHT_CHART, MEASURED_CHARTS } from '../../signals/charts.ts';
import { formatExpression } from './expression.ts';
import { BAR_KEY, checkLength, type Line, readLines } from './lines.ts';
import { type NamedBar, parseDeclaration } from './named-bar.ts';
import { parseExpression } from './parse-expression.ts';
import { parseDelay, parseHostLabels, parseLookup, parseName, parseOs, parseSeconds } from './parse-values.ts';
import { atPlace, quoted, RuleProblem } from './problem.ts';
import { bindsTo, EXPRESSION_KEYS, type Lookup, type Rule, TEXT_KEYS } from './rule.ts';

const KEYS = ['alarm', 'template', 'on', 'os', 'host labels', 'lookup', 'every', ...EXPRESSION_KEYS, ...TEXT_KEYS];

/** Common in Netdata's own rules, from which people start theirs. They only shape its notifications, which are off. */
const IGNORED_KEYS = ['summary', 'options', 'repeat'];
/** These narrow a rule, which we cannot do, but mostly hold a `*` that narrows nothing. */
const FILTER_KEYS = ['hosts', 'families', 'charts', 'plugin', 'module'];

const isOneOf = <T extends string>(keys: readonly T[], key: string): key is T => keys.includes(key as T);

function checkChart({ kind, on }: Rule): void {
  if (MEASURED_CHARTS.some((chart) => bindsTo({ kind, on }, chart))) return;
  if (on === LIGHT_CHART.id) throw new RuleProblem(`no rule may read ${on}, since the rules decide it`);
  const other = kind === 'alarm' ? 'template' : 'alarm';
  if (MEASURED_CHARTS.some((chart) => bindsTo({ kind: other, on }, chart))) {
    throw new RuleProblem(`a rule on ${on} must start with '${other}:'`);
  }
  const known = new Set(MEASURED_CHARTS.map((chart) => (kind === 'alarm' ? chart.id : chart.context)));
  throw new RuleProblem(`there is no chart ${quoted(on)}; ${spellingAdvice(on, [...known])}`);
}

function apply(rule: Rule, { key, value }: Line): void {
  if (key === 'on') {
    rule.on = value.toLowerCase();
    checkChart(rule);
  } else if (key === 'host labels') rule.os = parseHostLabels(value);
  else if (key === 'os') rule.os = parseOs(value);
  else if (key === 'lookup') rule.lookup = parseLookup(value);
  else if (key === 'every') rule.everySeconds = parseSeconds(value);
  else if (key === 'delay') rule.text.delay = parseDelay(value);
  else if (isOneOf(TEXT_KEYS, key)) rule.text[key] = value;
  else if (isOneOf(EXPRESSION_KEYS, key)) {
    rule[key] = parseExpression(value);
    checkLength(formatExpression(rule[key]));
  }
}

function settleDimensions(lookup: Lookup, { dimensions, context }: ChartSpec): void {
  const unknown = lookup.dimensions.find((name) => !dimensions.includes(name));
  if (unknown)
    throw new RuleProblem(`${context} has no dimension ${quoted(unknown)}; ${spellingAdvice(unknown, dimensions)}`);
  if (lookup.dimensions.length === 0) lookup.dimensions = [...dimensions];
}

function finish(rule: Rule): void {
  const { lookup, name } = rule;
  const chart = MEASURED_CHARTS.find((spec) => bindsTo(rule, spec));
  if (!chart) throw new RuleProblem(`${name} needs an 'on:' line that names its chart`);
  if (lookup) atPlace(rule.places.lookup, () => settleDimensions(lookup, chart));
  if (!lookup && !EXPRESSION_KEYS.some((key) => rule[key])) {
    throw new RuleProblem(`${name} does nothing; give it a 'lookup:' or a 'calc:'`);
  }
  rule.everySeconds ||= lookup?.windowSeconds ?? 0;
  if (!rule.everySeconds) throw new RuleProblem(`${name} needs an 'every:' line, such as every: 5s`);
}

function take(rules: Rule[], line: Line): void {
  const { key, value, place } = line;
  if (IGNORED_KEYS.includes(key) || (FILTER_KEYS.includes(key) && value === '*')) return;
  if (!KEYS.includes(key)) throw new RuleProblem(`${quoted(key)} is not supported; ${spellingAdvice(key, KEYS)}`);
  if (!value) throw new RuleProblem(`'${key}:' has no value`);
  if (key === 'alarm' || key === 'template') {
    rules.push({ kind: key, name: parseName(value), on: '', everySeconds: 0, text: {}, places: { name: place } });
    return;
  }
  const rule = rules.at(-1);
  if (!rule) throw new RuleProblem(`'${key}:' comes before any 'alarm:' or 'template:' line`);
  if (rule.places[key]) throw new RuleProblem(`${rule.name} has a second '${key}:' line`);
  rule.places[key] = place;
  apply(rule, line);
}

export interface RuleFile {
  path: string;
  rules: Rule[];
  bars: NamedBar[];
  /** Lines such as `ram.yellow = 90`, whose bar may be declared in another file. */
  moves: Line[];
}

/** Checks all but the variables and the moves, which may name what other files hold. Throws bad input. */
export function parseRuleFile(text: string, path: string): RuleFile {
  const file: RuleFile = { path, rules: [], bars: [], moves: [] };
  for (const line of readLines(text, path)) {
    if (line.key === BAR_KEY) file.bars.push(atPlace(line.place, () => parseDeclaration(line)));
    else if (line.key.includes('.')) file.moves.push(line);
    else atPlace(line.place, () => take(file.rules, line));
  }
  for (const rule of file.rules) atPlace(rule.places.name, () => finish(rule));
  return file;
}
