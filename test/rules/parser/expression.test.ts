import { expect, test } from 'vitest';
import { compile } from '../../../src/rules/engine/compile.ts';
import { formatExpression } from '../../../src/rules/parser/expression.ts';
import { parseExpression } from '../../../src/rules/parser/parse-expression.ts';

const evaluate = (text) => compile(parseExpression(text), (name) => () => ({ a: 2, 'b.c': 3 })[name])();

test.for(
  Object.entries({
    '1 + 2 * 3': 7,
    '1 * 2 + 3': 5,
    '9 - 3 - 2': 4,
    '8 / 4 / 2': 1,
    '(1 + 2) * 3': 9,
    '2 * (1 + 2)': 6,
    '1 + 8 / 4': 3,
    '$A*$b.c': 6,
    ['$'.concat('{a}')]: 2,
    '12.25 + .25 + 1. + 1e2 + 25e-2 + 1E+10': 1e10 + 113.75,
    '-$a': -2,
    '+$a': 2,
    '- -2': 2,
    'ABS(1-4)': 3,
    '1 < 2': 1,
    '2 < 2': 0,
    '2 <= 2': 1,
    '3 <= 2': 0,
    '3 > 2': 1,
    '2 > 2': 0,
    '2 >= 2': 1,
    '1 >= 2': 0,
    '2 == 2': 1,
    '2 = 3': 0,
    '2 != 2': 0,
    '2 <> 3': 1,
    '0.1 + 0.2 == 0.3': 1,
    '0 == 1e-7': 0,
    '1 < 2 == 1': 1,
    '1 and 2': 1,
    '1 && 0': 0,
    '0 AND 1': 0,
    '0 or 2': 1,
    '2 || 0': 1,
    '0 OR 0': 0,
    'not 0': 1,
    '!2': 0,
    '0 AND 0 OR 1': 1,
    '1 > 0 AND 2 > 3': 0,
    '1 ? 2 : 3': 2,
    '0 ? 2 : 3': 3,
    'nan ? 2 : 3': 3,
    'nan + 1': NaN,
    'nan > 0': 0,
    'nan <= 0': 0,
    'nan == nan': 1,
    'nan == 1': 0,
    '1 == nan': 0,
    'nan != 1': 1,
    '!nan': 1,
    '1 - inf': Infinity,
    'inf * -1': Infinity,
    '-inf': Infinity,
    'inf + nan': NaN,
    'inf == -1 / 0': 1,
    'inf == 1': 0,
    '1 == inf': 0,
  }),
)('%s is %d', ([text, value]) => {
  expect(evaluate(text)).toBe(value);
  expect(evaluate(formatExpression(parseExpression(text)))).toBe(value);
});

const CHOICE = 'put each part of a choice in brackets, as in (a > b) ? (c) : (d)';

test.for([
  ['1 OR 2 AND 3', 'Netdata would read this as (1 OR 2) AND 3; add brackets, as in 1 OR (2 AND 3)'],
  ['1 > 2 + 3 * 4', 'as 1 > ((2 + 3) * 4); add brackets, as in 1 > (2 + (3 * 4))'],
  ['1 AND 2 > 3 + 4', 'as 1 AND ((2 > 3) + 4);'],
  ['1 == 2 < 3', 'as (1 == 2) < 3;'],
  ['1 > 2 ? 3 : 4', CHOICE],
  ['1 ? 2 : 3 + 4', CHOICE],
  ['1 ? 2 + 3 : 4', CHOICE],
  ['(1', 'a bracket is never closed'],
  ['1)', "expected an operator before ')'"],
  ['1 2', "expected an operator before '2'"],
  ['1 + -', 'the expression ends where a number or a $variable should be'],
  ['used', "expected a number or a $variable, not 'used'"],
  ['abs 1', "not 'abs'"],
  ['1 % 2', "cannot read the expression from '% 2'"],
  ['('.repeat(401), 'the expression has over 400 parts'],
])('refuses %s', ([text, message]) => {
  expect(() => parseExpression(text)).toThrow(message);
});

test('takes an expression at the limit', () => {
  expect(evaluate(`${'-'.repeat(399)}1`)).toBe(-1);
});

test('prints the spelling that Netdata needs', () => {
  expect(formatExpression(parseExpression('($Status>=$warning&&!$X)?abs(nan):inf'))).toBe(
    '(($status >= $WARNING) AND (!($x))) ? (abs(nan)) : (inf)',
  );
});
