// Netdata's arithmetic: NaN is "no value", it spreads through sums, and it makes every comparison but `==` false.
import type { BinaryOperator, Expression, UnaryOperator } from '../parser/expression.ts';

export type Evaluate = () => number;

const EQUAL_WITHIN = 1e-7;

const isTrue = (value: number): boolean => Boolean(value);
const isInfinite = (value: number): boolean => Math.abs(value) === Number.POSITIVE_INFINITY;

function areEqual(a: number, b: number): boolean {
  return (Number.isNaN(a) && Number.isNaN(b)) || (isInfinite(a) && isInfinite(b)) || Math.abs(a - b) < EQUAL_WITHIN;
}

function arithmetic(operate: (a: number, b: number) => number): (a: number, b: number) => number {
  return (a, b) => (isInfinite(a) || isInfinite(b) ? Math.abs(a) + Math.abs(b) : operate(a, b));
}

const BINARY: Record<BinaryOperator, (a: number, b: number) => number> = {
  OR: (a, b) => Number(isTrue(a) || isTrue(b)),
  AND: (a, b) => Number(isTrue(a) && isTrue(b)),
  '<': (a, b) => Number(a < b),
  '<=': (a, b) => Number(a <= b),
  '>': (a, b) => Number(a > b),
  '>=': (a, b) => Number(a >= b),
  '==': (a, b) => Number(areEqual(a, b)),
  '!=': (a, b) => Number(!areEqual(a, b)),
  '+': arithmetic((a, b) => a + b),
  '-': arithmetic((a, b) => a - b),
  '*': arithmetic((a, b) => a * b),
  '/': arithmetic((a, b) => a / b),
};

const UNARY: Record<UnaryOperator, (a: number) => number> = {
  '!': (a) => Number(!isTrue(a)),
  '-': (a) => (isInfinite(a) ? Math.abs(a) : -a),
  abs: Math.abs,
};

export function compile(expression: Expression, variable: (name: string) => Evaluate): Evaluate {
  if (expression.type === 'number') return () => expression.value;
  if (expression.type === 'variable') return variable(expression.name);
  const [a, b, c] = expression.operands.map((operand) => compile(operand, variable)) as [Evaluate, Evaluate, Evaluate];
  if (expression.type === 'choice') return () => (isTrue(a()) ? b() : c());
  if (expression.type === 'unary') {
    const operate = UNARY[expression.operator];
    return () => operate(a());
  }
  const operate = BINARY[expression.operator];
  return () => operate(a(), b());
}
