// Netdata's arithmetic: NaN is "no value", it spreads through sums, and it makes every comparison but `==` false.
import type { BinaryOperator, Expression, UnaryOperator } from '../parser/expression.ts';

export type Evaluate = () => number;

const EQUAL_WITHIN = 1e-7;

const isInfinite = (value: number): boolean => value === Infinity || value === -Infinity;

function areEqual(a: number, b: number): boolean {
  return (Number.isNaN(a) && Number.isNaN(b)) || (isInfinite(a) && isInfinite(b)) || Math.abs(a - b) < EQUAL_WITHIN;
}

function arithmetic(operate: (a: number, b: number) => number): (a: Evaluate, b: Evaluate) => Evaluate {
  return (left, right) => () => {
    const a = left();
    const b = right();
    return isInfinite(a) || isInfinite(b) ? Math.abs(a) + Math.abs(b) : operate(a, b);
  };
}

/** On a calm machine the first test of most conditions fails, and `AND` then leaves the rest alone. */
const BINARY: Record<BinaryOperator, (a: Evaluate, b: Evaluate) => Evaluate> = {
  OR: (a, b) => () => (a() || b() ? 1 : 0),
  AND: (a, b) => () => (a() && b() ? 1 : 0),
  '<': (a, b) => () => (a() < b() ? 1 : 0),
  '<=': (a, b) => () => (a() <= b() ? 1 : 0),
  '>': (a, b) => () => (a() > b() ? 1 : 0),
  '>=': (a, b) => () => (a() >= b() ? 1 : 0),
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

export function compile(expression: Expression, variable: (name: string) => Evaluate): Evaluate {
  if (expression.type === 'number') return () => expression.value;
  if (expression.type === 'variable') return variable(expression.name);
  const [a, b, c] = expression.operands.map((operand) => compile(operand, variable)) as [Evaluate, Evaluate, Evaluate];
  if (expression.type === 'choice') return () => (a() ? b() : c());
  if (expression.type === 'unary') {
    const operate = UNARY[expression.operator];
    return () => operate(a());
  }
  return BINARY[expression.operator](a, b);
}
