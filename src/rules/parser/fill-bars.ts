// Puts each bar's value into the rules that read it. So no engine knows of bars, and one costs nothing at a tick.
import { compile } from '../engine/compile.ts';
import { type Expression, variablesOf } from './expression.ts';
import type { NamedBar } from './named-bar.ts';
import { EXPRESSION_KEYS, type Rule } from './rule.ts';

export const variablesRead = (rule: Rule): string[] => EXPRESSION_KEYS.flatMap((key) => variablesOf(rule[key]));

/** Also works out what follows from bars alone, such as the clearing bar `0.9 * $ram.yellow`. */
function filled(part: Expression, bars: Map<string, NamedBar>): Expression {
  const names = variablesOf(part);
  if (names.length > 0 && names.every((name) => bars.has(name))) {
    const exact = compile(part, (name) => () => bars.get(name)?.value ?? Number.NaN)();
    const size: Expression = { type: 'number', value: Math.abs(Number(exact.toPrecision(12))) };
    return exact < 0 ? { type: 'unary', operator: '-', operands: [size] } : size;
  }
  return 'operands' in part
    ? ({ ...part, operands: part.operands.map((each) => filled(each, bars)) } as Expression)
    : part;
}

export function fillBars(rule: Rule, bars: Map<string, NamedBar>): Rule {
  const result = { ...rule, bars: [...new Set(variablesRead(rule).filter((name) => bars.has(name)))] };
  for (const key of EXPRESSION_KEYS) if (rule[key]) result[key] = filled(rule[key], bars);
  return result;
}
