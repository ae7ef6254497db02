import { spellingAdvice } from '../../core/spelling.ts';
import { MEASURED_CHARTS } from '../../signals/charts.ts';
import { STATUS_VALUES, variablesOf } from './expression.ts';
import { atPlace, RuleProblem } from './problem.ts';
import { bindsTo, EXPRESSION_KEYS, type Rule } from './rule.ts';

const BUILT_IN = ['this', 'now', 'status', ...Object.keys(STATUS_VALUES).map((name) => name.toLowerCase())];
const QUALIFIED = MEASURED_CHARTS.flatMap(({ id, dimensions }) => dimensions.map((name) => `${id}.${name}`));
/** A rule of such a name would hide, or be hidden by, another variable. The last are Netdata's own. */
const RESERVED = new Set([
  ...BUILT_IN,
  ...MEASURED_CHARTS.flatMap((chart) => chart.dimensions),
  ...['after', 'before', 'green', 'red', 'update_every', 'last_collected_t'],
]);

const chartsOf = (rule: Rule) => MEASURED_CHARTS.filter((chart) => bindsTo(rule, chart));

function checkVariable(name: string, reader: Rule, byName: Map<string, Rule>, bars: string[]): void {
  const source = byName.get(name);
  if (source) {
    const charts = chartsOf(source);
    if (charts.length === 1 || chartsOf(reader).every((chart) => charts.includes(chart))) return;
    throw new RuleProblem(`$${name} has a value for each chart of ${source.on}, so only a rule on those can read it`);
  }
  const known = [...BUILT_IN, ...(chartsOf(reader)[0]?.dimensions ?? []), ...QUALIFIED, ...bars];
  if (known.includes(name)) return;
  const elsewhere = QUALIFIED.filter((qualified) => qualified.endsWith(`.${name}`));
  const candidates = [...known, ...byName.keys()].map((candidate) => `$${candidate}`);
  const hint =
    elsewhere.length > 0
      ? `for another chart's dimension, write $${elsewhere.join(' or $')}`
      : spellingAdvice(`$${name}`, candidates, 'use a dimension, $chart.dimension, or the name of a rule or a bar');
  throw new RuleProblem(`there is no variable $${name}; ${hint}`);
}

function checkName({ name }: Rule): void {
  if (RESERVED.has(name)) throw new RuleProblem(`$${name} already means something else; give the rule another name`);
}

/** Netdata reads an unknown variable as "no value", so a misspelt rule would stay clear for ever. */
export function checkVariables(rules: Rule[], bars: string[]): void {
  const byName = new Map(rules.map((rule) => [rule.name, rule]));
  for (const rule of rules) atPlace(rule.places.name, () => checkName(rule));
  for (const rule of rules) {
    for (const key of EXPRESSION_KEYS) {
      for (const name of variablesOf(rule[key]))
        atPlace(rule.places[key], () => checkVariable(name, rule, byName, bars));
    }
  }
}
