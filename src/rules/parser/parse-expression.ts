import type { Expression } from './expression.ts';
import { combine, isBinaryOperator, type Step } from './operator-precedence.ts';
import { quoted, RuleProblem } from './problem.ts';

/** Bounds the depth of every recursion over an expression. */
const MAX_TOKENS = 400;

const CHOICE_NEEDS_BRACKETS = 'put each part of a choice in brackets, as in (a > b) ? (c) : (d)';

const TOKEN = /\s*(\$\{[\w.]+\}|\$[\w.]+|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|[a-z]+|&&|\|\||<>|[<>=!]=?|[-+*/?:()])/y;

const SPELLINGS = new Map([
  ['and', 'AND'],
  ['&&', 'AND'],
  ['or', 'OR'],
  ['||', 'OR'],
  ['not', '!'],
  ['=', '=='],
  ['<>', '!='],
]);

/** The words of an expression, each in its one usual spelling. */
function tokenize(text: string): string[] {
  const source = text.trim().toLowerCase();
  const tokens: string[] = [];
  for (let at = 0; at < source.length; at = TOKEN.lastIndex) {
    TOKEN.lastIndex = at;
    const token = TOKEN.exec(source)?.[1];
    if (!token) throw new RuleProblem(`cannot read the expression from ${quoted(source.slice(at).trim())}`);
    tokens.push(SPELLINGS.get(token) ?? token.replace(/[{}]/g, ''));
  }
  return tokens;
}

class Parser {
  constructor(private readonly tokens: string[]) {}

  /** Reads up to `end`, which is a closing bracket, or `undefined` for the end of the text. */
  expressionUntil(end: string | undefined): Expression {
    const first = this.operand();
    const expression = this.tokens[0] === '?' ? this.choice(first) : this.operations(first);
    const next = this.tokens.shift();
    if (next === end) return expression;
    if (next === undefined) throw new RuleProblem('a bracket is never closed');
    if (next === '?' || isBinaryOperator(next)) throw new RuleProblem(CHOICE_NEEDS_BRACKETS);
    throw new RuleProblem(`expected an operator before ${quoted(next)}`);
  }

  private operations(first: Expression): Expression {
    const steps: Step[] = [];
    for (let operator = this.tokens[0]; operator && isBinaryOperator(operator); operator = this.tokens[0]) {
      this.tokens.shift();
      steps.push({ operator, operand: this.operand() });
    }
    return combine(first, steps);
  }

  private choice(condition: Expression): Expression {
    this.tokens.shift();
    const whenTrue = this.operand();
    if (this.tokens.shift() !== ':') throw new RuleProblem(CHOICE_NEEDS_BRACKETS);
    return { type: 'choice', operands: [condition, whenTrue, this.operand()] };
  }

  private operand(): Expression {
    const token = this.tokens.shift();
    if (token === undefined) throw new RuleProblem('the expression ends where a number or a $variable should be');
    if (token === '(') return this.expressionUntil(')');
    if (token === '+') return this.operand();
    if (token === '-' || token === '!' || (token === 'abs' && this.tokens[0] === '(')) {
      return { type: 'unary', operator: token, operands: [this.operand()] };
    }
    if (token.startsWith('$')) return { type: 'variable', name: token.slice(1) };
    if (token === 'nan') return { type: 'number', value: Number.NaN };
    const value = token === 'inf' ? Number.POSITIVE_INFINITY : Number(token);
    if (Number.isNaN(value)) throw new RuleProblem(`expected a number or a $variable, not ${quoted(token)}`);
    return { type: 'number', value };
  }
}

export function parseExpression(text: string): Expression {
  const tokens = tokenize(text);
  if (tokens.length > MAX_TOKENS) {
    throw new RuleProblem(`the expression has over ${MAX_TOKENS} parts; move some of it to a rule of its own`);
  }
  return new Parser(tokens).expressionUntil(undefined);
}
