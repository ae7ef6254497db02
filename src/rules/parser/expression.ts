type Comparison = '<' | '<=' | '>' | '>=' | '==' | '!=';
export type BinaryOperator = 'OR' | 'AND' | Comparison | '+' | '-' | '*' | '/';
export type UnaryOperator = '!' | '-' | 'abs';

export type Expression =
  | { type: 'number'; value: number }
  /** In lower case, without the `$`. */
  | { type: 'variable'; name: string }
  | { type: 'unary'; operator: UnaryOperator; operands: [Expression] }
  | { type: 'binary'; operator: BinaryOperator; operands: [Expression, Expression] }
  | { type: 'choice'; operands: [Expression, Expression, Expression] };

/** Netdata's numbers for `$status`. */
export const STATUS_VALUES = { REMOVED: -2, UNDEFINED: -1, UNINITIALIZED: 0, CLEAR: 1, WARNING: 3, CRITICAL: 4 };

export function statusConstant(variable: string): number | undefined {
  return (STATUS_VALUES as Record<string, number>)[variable.toUpperCase()];
}

/** The expression and every part of it, outermost first. */
export function partsOf(expression: Expression): Expression[] {
  const parts: Expression[] = [];
  const visit = (part: Expression): void => {
    parts.push(part);
    if ('operands' in part) part.operands.forEach(visit);
  };
  visit(expression);
  return parts;
}

export function variablesOf(expression: Expression | undefined): string[] {
  const variables = expression ? partsOf(expression).filter((part) => part.type === 'variable') : [];
  return variables.map(({ name }) => name);
}

function formatNumber(value: number): string {
  if (Number.isNaN(value)) return 'nan';
  return Number.isFinite(value) ? String(value) : 'inf';
}

const bracketed = (part: Expression): string =>
  'operands' in part ? `(${formatExpression(part)})` : formatExpression(part);

/** With brackets around every operation, so that each version of Netdata reads it alike. */
export function formatExpression(expression: Expression): string {
  switch (expression.type) {
    case 'number':
      return formatNumber(expression.value);
    case 'variable':
      return `$${statusConstant(expression.name) === undefined ? expression.name : expression.name.toUpperCase()}`;
    case 'unary':
      return `${expression.operator}(${formatExpression(expression.operands[0])})`;
    case 'binary':
      return expression.operands.map(bracketed).join(` ${expression.operator} `);
    case 'choice': {
      const [condition, whenTrue, whenFalse] = expression.operands.map(formatExpression);
      return `(${condition}) ? (${whenTrue}) : (${whenFalse})`;
    }
  }
}
