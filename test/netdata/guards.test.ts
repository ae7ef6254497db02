import { existsSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { Server } from 'node:net';
import { join, relative } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { askNetdata } from '../../src/netdata/answer.ts';
import { openDashboard } from '../../src/netdata/dashboard/proxy.ts';
import { writeInstanceFiles } from '../../src/netdata/instance/files.ts';
import { findNetdata } from '../../src/netdata/instance/find.ts';
import { removeShortLink } from '../../src/netdata/instance/short-link.ts';
import { readRecord } from '../../src/netdata/record.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { homeAt } from '../../src/store/home.ts';
import { installedPath } from '../../src/store/installation.ts';
import { RAM_RULE, rulesOf } from '../support/netdata.ts';
import { tempFolder } from '../support/sandbox.ts';
import { standInNetdata } from '../support/stand-in-netdata.ts';

afterEach(() => vi.restoreAllMocks());

test('the dashboard listens on loopback alone', async () => {
  const listen = vi.spyOn(Server.prototype, 'listen');
  const { closed } = await openDashboard(() => undefined, 0);
  expect(listen.mock.calls).toEqual([[0, '127.0.0.1']]);
  await closed;
});

test("a link is left alone when its folder is itself a link, or another user's", () => {
  const [folder, other] = [tempFolder(), tempFolder()];
  symlinkSync(other, join(folder, 'link'));
  symlinkSync(folder, join(other, 'alias'));
  removeShortLink(join(other, 'alias/link'));
  const stranger = process.getuid() + 1;
  vi.spyOn(process, 'getuid').mockReturnValue(stranger);
  removeShortLink(join(folder, 'link'));
  expect(existsSync(join(folder, 'link'))).toBe(true);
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

test('our Netdata gets our two plugins, ready to run', () => {
  const folder = tempFolder();
  writeInstanceFiles({ folder, installed: {}, os: 'linux', rules: rulesOf(RAM_RULE), fleet: {} }, folder);
  for (const name of ['mac_pressure.plugin', 'system-info.sh']) {
    const copy = join(folder, 'plugins.d', name);
    expect(readFileSync(copy, 'utf8')).toBe(readFileSync(installedPath('netdata', name), 'utf8'));
    expect(statSync(copy).mode & 0o777).toBe(0o700);
  }
});

test('a record of another version is not read', () => {
  const home = homeAt(tempFolder());
  const read = (v) => writeAtomically(join(home.state, 'netdata.json'), JSON.stringify({ v })) ?? readRecord(home);
  expect([read(1), read(2)]).toEqual([{ v: 1 }, undefined]);
});

test('an answer needs the alerts, and can do without the chart', async () => {
  const [alerts, chart] = ['/api/v1/alarms_values?all', '/api/v1/chart?chart=mac_pressure.ram'];
  const answers = { [alerts]: { alarms: {} }, [chart]: { last_entry: 5 } };
  const address = await standInNetdata((path) => answers[path] ?? 404);
  expect(await askNetdata(address)).toEqual({ alarms: {}, last_entry: 5 });
  delete answers[chart];
  expect(await askNetdata(address)).toEqual({ alarms: {} });
  delete answers[alerts];
  await expect(askNetdata(address)).rejects.toThrow('Netdata does not answer: it answered with status 404');
});
