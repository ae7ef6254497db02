import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { replaceAtomically, tryReadEnd, tryReadStart, tryReadText } from '../../src/store/files.ts';
import { tempFolder } from '../support/sandbox.ts';

function fileWith(text, folder = tempFolder()) {
  writeFileSync(join(folder, 'file'), text);
  return join(folder, 'file');
}

test('a file is read whole within its bound, and by its start or its end beyond it', () => {
  const path = fileWith('abcdef');
  expect([tryReadText(path, 6), tryReadText(path, 5)]).toEqual(['abcdef', undefined]);
  expect([tryReadStart(path, 2), tryReadStart(path, 9)]).toEqual(['ab', 'abcdef']);
  expect([tryReadEnd(path, 2), tryReadEnd(path, 9)].map(String)).toEqual(['ef', 'abcdef']);
});

test.each([tryReadText, tryReadStart, tryReadEnd])('%o gives nothing for a pipe, a folder or no file', (read) => {
  const folder = tempFolder();
  execFileSync('mkfifo', [join(folder, 'pipe')]);
  for (const name of ['pipe', '.', 'none']) expect(read(join(folder, name), 9)).toBeUndefined();
});

test('a replacement that fails leaves the old file, and no draft', () => {
  const folder = tempFolder();
  const path = fileWith('old', folder);
  const failHalfway = (draft) => {
    writeFileSync(draft, 'ne');
    throw new Error('disk full');
  };
  expect(() => replaceAtomically(path, failHalfway)).toThrow('disk full');
  expect([readFileSync(path, 'utf8'), readdirSync(folder)]).toEqual(['old', ['file']]);
});
