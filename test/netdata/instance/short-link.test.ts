import { existsSync, realpathSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { makeShortLink, removeShortLink } from '../../../src/netdata/instance/short-link.ts';
import { writeAtomically } from '../../../src/store/files.ts';
import { tempFolder } from '../../support/sandbox.ts';

afterEach(() => vi.restoreAllMocks());

test('links only to a folder whose path Netdata cannot take, and removes only such a link', () => {
  expect(makeShortLink(`/${'a'.repeat(59)}`)).toBeUndefined();
  const folder = join(tempFolder(), 'a b');
  writeAtomically(join(folder, 'file'), '');
  const link = makeShortLink(folder);
  expect([realpathSync(link), statSync(dirname(link)).mode & 0o777]).toEqual([folder, 0o700]);
  for (const path of [link, link, join(folder, 'file'), undefined]) removeShortLink(path);
  expect([existsSync(dirname(link)), existsSync(join(folder, 'file'))]).toEqual([false, true]);
});

test("a link is left alone when its folder is itself a link, or another user's", () => {
  const [folder, other] = [tempFolder(), tempFolder()];
  symlinkSync(other, join(folder, 'link'));
  symlinkSync(folder, join(other, 'alias'));
  removeShortLink(join(other, 'alias/link'));
  const stranger = process.getuid() + 1;
  vi.spyOn(process, 'geteuid').mockReturnValue(stranger);
  removeShortLink(join(folder, 'link'));
  expect(existsSync(join(folder, 'link'))).toBe(true);
});
