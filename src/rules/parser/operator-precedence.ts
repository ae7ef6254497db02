// Netdata 1 reads a run of operators from the left and lets a tighter one reach only one level down, with AND and OR
// as equals. Netdata 2 reads it as C does. A run is accepted only when the two readings agree.
import { type BinaryOperator, type Expression, formatExpression } from './expression.ts';
import { RuleProblem } from './problem.ts';

type Ranks = Record<BinaryOperator, number>;

const USUAL: Ranks = {
  OR: 1,
  AND: 2,
  '==': 3,
  '!=': 3,
  '<': 4,
  '<=': 4,
  '>': 4,
  '>=': 4,
  '+': 5,
  '-': 5,
  '*': 6,
  '/': 6,
};
const NETDATA_1: Ranks = { ...USUAL, OR: 2, '==': 4, '!=': 4 };

export const isBinaryOperator = (token: string): token is BinaryOperator => Object.hasOwn(USUAL, token);

export interface Step {
  operator: BinaryOperator;
  operand: Expression;
}

function read(first: Expression, steps: Step[], ranks: Ranks, reach: number): Expression {
  const operands = new Set([first, ...steps.map((step) => step.operand)]);
  const attach = (left: Expression, step: Step, levels: number): Expression => {
    const bindsTighter = left.type === 'binary' && !operands.has(left) && ranks[step.operator] > ranks[left.operator];
    return bindsTighter && levels > 0
      ? { ...left, operands: [left.operands[0], attach(left.operands[1], step, levels - 1)] }
      : { type: 'binary', operator: step.operator, operands: [left, step.operand] };
  };
  return steps.reduce((left, step) => attach(left, step, reach), first);
}

export function combine(first: Expression, steps: Step[]): Expression {
  const usual = read(first, steps, USUAL, Number.POSITIVE_INFINITY);
  const meant = formatExpression(usual);
  const misread = formatExpression(read(first, steps, NETDATA_1, 1));
  if (meant !== misread) throw new RuleProblem(`Netdata would read this as ${misread}; add brackets, as in ${meant}`);
  return usual;
}
