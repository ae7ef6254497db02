import { quoted, RuleProblem } from './problem.ts';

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
export function tokenize(text: string): string[] {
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
