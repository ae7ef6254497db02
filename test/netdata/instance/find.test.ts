import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { findNetdata } from '../../../src/netdata/instance/find.ts';
import { writeAtomically } from '../../../src/store/files.ts';
import { tempFolder } from '../../support/sandbox.ts';

test('finds Netdata on the PATH, in the usual places, or where it is told, with its dashboard', () => {
  const root = tempFolder();
  const [a, b, c] = ['a', 'b', 'c'].map((name) => join(root, name, 'sbin'));
  writeAtomically(join(a, 'netdata'), '', 0o600);
  for (const folder of [b, c]) writeAtomically(join(folder, 'netdata'), '', 0o700);
  writeAtomically(join(root, 'c/usr/share/netdata/web/index.html'), '');
  expect(findNetdata({ PATH: `${a}:${b}` }, [c])).toEqual({ binary: join(b, 'netdata') });
  expect(findNetdata({}, [c])).toEqual({ binary: join(c, 'netdata'), web: join(root, 'c/usr/share/netdata/web') });
  expect(findNetdata({ MAC_PRESSURE_NETDATA: b }, [c])).toBeUndefined();
});

test('a Netdata in a relative folder of the PATH is never run, and one that is named always is', () => {
  const prefix = tempFolder();
  const [binary, web] = [join(prefix, 'sbin/netdata'), join(prefix, 'share/netdata/web')];
  writeAtomically(binary, '', 0o700);
  expect(findNetdata({ PATH: relative(process.cwd(), join(prefix, 'sbin')) }, [])).toBeUndefined();
  writeAtomically(join(web, 'other'), '');
  expect(findNetdata({ MAC_PRESSURE_NETDATA: binary }, [])).toEqual({ binary });
  writeAtomically(join(web, 'index.html'), '');
  expect(findNetdata({ MAC_PRESSURE_NETDATA: binary }, [])).toEqual({ binary, web });
});
