import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UserError } from '../../src/core/errors.ts';
import { parseEnvFile, readEnvFile } from '../../src/supervise/env-file.ts';
import { tempFolder } from '../support/sandbox.ts';

const parsed = (text) => Object.fromEntries(parseEnvFile(text, 'a.env'));

test.each([
  ['A=one two', 'one two'],
  ['  export A = one  # why\r\n\r\n', 'one'],
  ['# note\rA=first\rA=last', 'last'],
  ['A=', ''],
  ['A= # none', ''],
  ['A=a#b=c', 'a#b=c'],
  ['A=5$', '5$'],
  ["A='$HOME `id` \\n # \"'", '$HOME `id` \\n # "'],
  ['A="say \\"hi\\"\\n\\$HOME \\d" # why', 'say "hi"\n$HOME \\d'],
  ['A="two\r\nlines"', 'two\nlines'],
])('%j', (text, value) => {
  expect(parsed(text)).toEqual({ A: value });
});

test.each([
  ['hunter2', 'expected NAME=value'],
  ['A: hunter2', 'expected NAME=value'],
  ['1A=hunter2', 'expected NAME=value'],
  ['A="hunter2\nB=c', 'the quote is never closed'],
  ["A='hunter2' more", 'there is text after the closing quote'],
  ['A=“hunter2”', 'the value has curly quotes'],
  ['A=$PATH:hunter2', '$ is not expanded here'],
  ['A="$(hunter2)"', '$ is not expanded here'],
  ['A=hunter2\0', 'the value holds a NUL character'],
])('%j is refused by line, and not quoted', (line, cause) => {
  const parse = () => parsed(`OK=1\n\n${line}`);
  expect(parse).toThrow(`a.env, line 3: ${cause}`);
  expect(parse).not.toThrow('hunter2');
});

test('a file may have a BOM, and must be small, UTF-8 and there', () => {
  const path = join(tempFolder(), 'a.env');
  expect(() => readEnvFile(path)).toThrow(`${path}: there is no such file`);
  writeFileSync(path, '\ufeffA=é');
  expect([...readEnvFile(path)]).toEqual([['A', 'é']]);
  writeFileSync(path, '\ufeffA=é', 'utf16le');
  expect(() => readEnvFile(path)).toThrow('save it as UTF-8');
  writeFileSync(path, '#'.repeat(256 * 1024 + 1));
  expect(() => readEnvFile(path)).toThrow('the limit of 256 KiB');
});

test('any text is read or refused as bad input', () => {
  const piece = fc.constantFrom('A', '=', '"', "'", '\\', '\n', '\r', ' ', '#', '$', 'export ', '\u2028');
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 20 }), (pieces) => {
      try {
        for (const name of Object.keys(parsed(pieces.join('')))) expect(name).toMatch(/^\w+$/);
      } catch (error) {
        expect(error).toBeInstanceOf(UserError);
      }
    }),
    { numRuns: 2000 },
  );
});
