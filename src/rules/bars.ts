// Solves a rule for the reading at which it lights on this machine, which `watch` shows beside it.
import { largest } from '../core/lists.ts';
import type { Lit } from '../core/verdict.ts';
import { compile } from './engine/compile.ts';
import { type Expression, partsOf, STATUS_VALUES, statusConstant, variablesOf } from './parser/expression.ts';
import type { Rule } from './parser/rule.ts';

export interface Bar {
  light: Lit;
  /** How a reading that raises the alert compares with `value`. */
  side: '>' | '≥' | '<' | '≤';
  value: number;
}

type Limit = Omit<Bar, 'light'>;

/** The present value of a chart's dimension, by its name in a rule. */
export type ValueNow = (variable: string) => number | undefined;

export const isFloor = ({ side }: Limit): boolean => side === '<' || side === '≤';

/** For an alert that is clear and reads `self`. NaN when a part is not known. */
function evaluate(part: Expression, self: number, valueNow: ValueNow): number {
  const known: Record<string, number> = { this: self, status: STATUS_VALUES.CLEAR };
  return compile(part, (name) => () => known[name] ?? statusConstant(name) ?? valueNow(name) ?? Number.NaN)();
}

/** A clause such as `$status >= $WARNING`, which only keeps a raised alert up. */
function onlyHolds(part: Expression): boolean {
  const isOfStatus = variablesOf(part).every((name) => name === 'status' || statusConstant(name) !== undefined);
  return isOfStatus && !evaluate(part, 0, () => undefined);
}

function solve(operator: string, [left, right]: [Expression, Expression], valueNow: ValueNow): Limit | undefined {
  const gapAt = (self: number): number => evaluate(left, self, valueNow) - evaluate(right, self, valueNow);
  const slope = gapAt(1) - gapAt(0);
  const value = Number((-gapAt(0) / slope).toPrecision(9));
  const isStraight = Math.abs(gapAt(value)) <= 1e-6 * Math.max(1, Math.abs(gapAt(0)));
  if (!Number.isFinite(value) || !isStraight) return undefined;
  const [strict, inclusive] = operator.startsWith('>') === slope > 0 ? (['>', '≥'] as const) : (['<', '≤'] as const);
  return { side: operator.endsWith('=') ? inclusive : strict, value };
}

/** The branch of a choice that a clear alert takes. */
const branchOf = ([test, yes, no]: [Expression, Expression, Expression], valueNow: ValueNow): Expression =>
  evaluate(test, 0, valueNow) ? yes : no;

/** Of clauses that must all hold, the last to be reached. Of alternatives, the first. */
function limitOf(part: Expression | undefined, valueNow: ValueNow): Limit | undefined {
  if (part?.type === 'choice') return limitOf(branchOf(part.operands, valueNow), valueNow);
  if (part?.type !== 'binary') return undefined;
  const { operator, operands } = part;
  if (/^[<>]/.test(operator)) return solve(operator, operands, valueNow);
  if (operator !== 'OR' && (operator !== 'AND' || operands.some(onlyHolds))) return undefined;
  const limits = operands.flatMap((operand) => limitOf(operand, valueNow) ?? []);
  const sameWay = limits.filter((limit) => isFloor(limit) === isFloor(limits[0] ?? limit));
  return largest(sameWay, (limit) => (isFloor(limit) === (operator === 'OR') ? limit.value : -limit.value));
}

function operandsOf(part: Expression | undefined, operator: string): Expression[] {
  return part?.type === 'binary' && part.operator === operator ? part.operands : [];
}

/** The tests of which any one raises a clear alert. */
function alternativesOf(part: Expression): Expression[] {
  if (part.type === 'choice') return alternativesOf(branchOf(part.operands, () => undefined));
  const operands = operandsOf(part, 'OR');
  return operands.length > 0 ? operands.flatMap(alternativesOf) : partsOf(part);
}

/** A forecast is `room / rate`, tested as `(rate * time) > room`. Its bar is the longest such time, in the rule's units. */
function forecastLimit(rule: Rule, condition: Expression | undefined): Limit | undefined {
  const [room] = operandsOf(rule.calc, '/');
  // The room and the rate cancel out, so any figure will do for them.
  const sizeOf = (part: Expression): number => evaluate(part, 0, () => 1);
  const times = (condition ? alternativesOf(condition) : []).flatMap((part) => {
    const [need, have] = operandsOf(part, '>');
    if (!room || need?.type !== 'binary' || !have || variablesOf(have).length === 0) return [];
    return Math.round((sizeOf(need) * sizeOf(room)) / sizeOf(have)) || [];
  });
  return times.length > 0 ? { side: '<', value: Math.max(...times) } : undefined;
}

/** YELLOW's bar, then RED's unless it is the same. */
export function barsOf(rule: Rule, valueNow: ValueNow): Bar[] {
  const [yellow, red] = [rule.warn, rule.crit].map((test) => limitOf(test, valueNow) ?? forecastLimit(rule, test));
  const bars: Bar[] = yellow ? [{ light: 'YELLOW', ...yellow }] : [];
  return red && red.value !== yellow?.value ? [...bars, { light: 'RED', ...red }] : bars;
}
