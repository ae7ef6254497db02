import { chownSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { assertWritable, readUserText, replaceUserText } from '../../src/setup/user-files.ts';
import { tempFolder } from '../support/sandbox.ts';

function fileWith(content, mode = 0o644) {
  const path = join(tempFolder(), 'settings.json');
  writeFileSync(path, content, { mode });
  return path;
}

test('what another program wrote since we read the file is not lost', () => {
  const path = fileWith('theirs');
  expect(() => replaceUserText(path, 'what we read', 'ours')).toThrow('changed by another program');
  expect(readFileSync(path, 'utf8')).toBe('theirs');
});

test('a link to a file that does not exist yet stays a link', () => {
  const folder = tempFolder();
  symlinkSync('real.json', join(folder, 'link.json'));
  replaceUserText(join(folder, 'link.json'), undefined, 'ours');
  expect(readFileSync(join(folder, 'real.json'), 'utf8')).toBe('ours');
});

test('root leaves a file with its owner', (context) => {
  if (process.getuid() !== 0) context.skip('needs root');
  const path = fileWith('old');
  chownSync(path, 1234, 1234);
  replaceUserText(path, 'old', 'new');
  expect(statSync(path)).toMatchObject({ uid: 1234, gid: 1234 });
});

test('a read-only file is refused', () => {
  expect(() => assertWritable(fileWith('old', 0o444))).toThrow('is read-only');
});

test('bytes that could not be written back are refused', () => {
  expect(() => readUserText(fileWith(Buffer.from('"é"', 'latin1')))).toThrow('save it as UTF-8');
});
