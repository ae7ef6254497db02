// Netdata's arithmetic: NaN is "no value", it spreads through sums, and it makes every comparison but `==` false.
import type { BinaryOperator, Expression, UnaryOperator } from '../parser/expression.ts';

export type Evaluate = () => number;

/** Counts the comparisons that a small change would turn, and the answer with them. */
export interface Near {
  count: number;
}

type Combine = (a: Evaluate, b: Evaluate, near: Near) => Evaluate;

const EQUAL_WITHIN = 1e-7;
/** A value that creeps, and a timer of a minute or more, stay this near a bar for a while before they cross it. */
export const NEAR_SHARE = 0.2;

const isInfinite = (value: number): boolean => value === Infinity || value === -Infinity;

function areEqual(a: number, b: number): boolean {
  return (Number.isNaN(a) && Number.isNaN(b)) || (isInfinite(a) && isInfinite(b)) || Math.abs(a - b) < EQUAL_WITHIN;
}

function arithmetic(operate: (a: number, b: number) => number): Combine {
  return (left, right) => () => {
    const a = left();
    const b = right();
    return isInfinite(a) || isInfinite(b) ? Math.abs(a) + Math.abs(b) : operate(a, b);
  };
}

function ordering(holds: (a: number, b: number) => boolean): Combine {
  return (left, right, near) => () => {
    const a = left();
    const b = right();
    if (Math.abs(a - b) < NEAR_SHARE * Math.abs(b)) near.count++;
    return holds(a, b) ? 1 : 0;
  };
}

/** A side that fails by far settles it. On a calm machine that is mostly the first, and the second is left alone. */
const both: Combine = (left, right, near) => () => {
  const before = near.count;
  const a = left();
  const between = near.count;
  if (!a && between === before) return 0;
  const b = right();
  if (!b && near.count === between) near.count = before;
  return a && b ? 1 : 0;
};

const BINARY: Record<BinaryOperator, Combine> = {
  OR: (a, b) => () => (a() || b() ? 1 : 0),
  AND: both,
  '<': ordering((a, b) => a < b),
  '<=': ordering((a, b) => a <= b),
  '>': ordering((a, b) => a > b),
  '>=': ordering((a, b) => a >= b),
  '==': (a, b) => () => (areEqual(a(), b()) ? 1 : 0),
  '!=': (a, b) => () => (areEqual(a(), b()) ? 0 : 1),
  '+': arithmetic((a, b) => a + b),
  '-': arithmetic((a, b) => a - b),
  '*': arithmetic((a, b) => a * b),
  '/': arithmetic((a, b) => a / b),
};

const UNARY: Record<UnaryOperator, (a: number) => number> = {
  '!': (a) => (a ? 0 : 1),
  '-': (a) => (isInfinite(a) ? Math.abs(a) : -a),
  abs: Math.abs,
};

export function compile(
  expression: Expression,
  variable: (name: string) => Evaluate,
  near: Near = { count: 0 },
): Evaluate {
  if (expression.type === 'number') return () => expression.value;
  if (expression.type === 'variable') return variable(expression.name);
  const operands = expression.operands.map((operand) => compile(operand, variable, near));
  const [a, b, c] = operands as [Evaluate, Evaluate, Evaluate];
  if (expression.type === 'choice') return () => (a() ? b() : c());
  if (expression.type === 'unary') {
    const operate = UNARY[expression.operator];
    return () => operate(a());
  }
  return BINARY[expression.operator](a, b, near);
}
