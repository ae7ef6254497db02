import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { weighCommand } from '../../../src/clients/recognise.ts';
import { parseCommands } from '../../../src/programs/shell/shell-parser.ts';

test.each([
  ['a b|c&&d;e&', [['a', 'b'], ['c'], ['d'], ['e']]],
  [`a 'b c'"d e"\\ f ''`, [['a', 'b cd e f', '']]],
  ['a >out 2>&1 <in &>>log b', [['a', 'b']]],
  [
    'a $(b "c)") d',
    [
      ['b', 'c)'],
      ['a', '$_', 'd'],
    ],
  ],
  ['a "never closed', [['a', 'never closed']]],
  ['a <<X <<Y\n1\nX\n2\nY\nb', [['a', '\u00001\n', '\u00002\n'], ['b']]],
])('%j', (line, commands) => expect(parseCommands(line)).toEqual(commands));

test('any text is parsed, and nothing after a first heavy line can hide it', () => {
  const pieces = [
    ...'\'"`$(){}<>|&;#\\\n =-',
    '<<',
    '$(',
    '((',
    'EOF',
    'bash -c ',
    'npm ',
    'sudo ',
    'case ',
    '\0',
    '𝒳',
  ];
  const soup = fc.array(fc.constantFrom(...pieces), { maxLength: 60, size: 'max' }).map((parts) => parts.join(''));
  fc.assert(
    fc.property(fc.oneof(soup, fc.string({ unit: 'binary' })), (text) => weighCommand(`make\n${text}`) === 'heavy'),
    { numRuns: 5000 },
  );
});

test('words are split and unquoted as the real shell does it', () => {
  const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 5 });
  const part = fc.oneof(
    textOf(...'ab=-/.'),
    textOf(...'a "$`\\;#()<>|&').map((text) => `'${text}'`),
    textOf(..."a ';#()<>|&", '\\"', '\\$', '\\\\', '\\`', '\\a').map((text) => `"${text}"`),
    fc.constantFrom(...' "\'$;#(\\').map((char) => `\\${char}`),
  );
  const word = fc.array(part, { minLength: 1, maxLength: 3 }).map((parts) => parts.join(''));
  const lines = fc.sample(fc.array(word, { maxLength: 4 }), 500).map((words) => `show ${words.join(' ')}`);
  const script = `show() { for word; do printf '[%s]' "$word"; done; echo; }\n${lines.join('\n')}`;
  const parsed = lines.map(
    (line) =>
      `${parseCommands(line)[0]
        .slice(1)
        .map((text) => `[${text}]`)
        .join('')}\n`,
  );
  expect(parsed.join('')).toBe(execFileSync('/bin/sh', { input: script, encoding: 'utf8' }));
});

test.for([
  ['keep=($(grep -rl x .)); prune', ['grep', 'keep=', 'prune']],
  ['echo $(( $(count | wc -l) + `size` ))', ['count', 'wc', 'size', 'echo']],
  ['first; store <<END\nrow $(query) \\$(not)\nEND\nlast', ['first', 'query', 'store', 'last']],
  ["store <<'END'\n$(not)\nEND", ['store']],
])('a substitution comes before what holds it in %j', ([line, names]) => {
  expect(parseCommands(line).map(([name]) => name)).toEqual(names);
});
