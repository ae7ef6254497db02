import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { streamConfig, writeInstanceFiles } from '../../../src/netdata/instance/files.ts';
import { writeAtomically } from '../../../src/store/files.ts';
import { installedPath } from '../../../src/store/installation.ts';
import { RAM_RULE, rulesOf } from '../../support/netdata.ts';
import { tempFolder } from '../../support/sandbox.ts';
import { fleetOf, key } from '../fleet/fleets.ts';

const instanceIn = (folder) => ({
  folder,
  installed: {},
  os: 'darwin',
  rules: rulesOf(RAM_RULE),
  fleet: { name: 'studio' },
});

test('fills in the whole configuration, opens no port, and starts afresh', () => {
  const folder = tempFolder();
  for (const name of ['cache/torn.db', 'lib/id']) writeAtomically(join(folder, name), '');
  writeInstanceFiles(instanceIn(folder), '/short');
  const read = (path) => readFileSync(join(folder, path), 'utf8');
  const settings = read('etc/netdata.conf').replace(/^ *#.*/gm, '');
  expect(settings).not.toContain('{{');
  for (const line of [
    'hostname = studio',
    'bind to = unix:/short/run/api.sock',
    'web = /short/web',
    'retention = 14460',
    'mac_pressure_os = macos',
  ]) {
    expect(settings).toContain(`  ${line}\n`);
  }
  expect(read('etc/.opt-out-from-anonymous-statistics') + read('lib/cloud.d/cloud.conf')).toContain('enabled = no');
  expect(read('etc/health.d/mac_pressure.conf')).toContain('warn: $this > 85');
  expect(['cache/torn.db', 'lib/id'].map((name) => existsSync(join(folder, name)))).toEqual([false, true]);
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

test('Netdata streams and receives only when asked, on a Unix socket, and never has the key', () => {
  expect(streamConfig(fleetOf({}), '/t')).toBe('[stream]\nenabled = no\n');
  expect(streamConfig(fleetOf({ parent: 2 }), '/t')).toContain('enabled = yes\ndestination = unix:/t\n');
  expect(streamConfig(fleetOf({ listen: 2 }), '/t')).toMatch(/enabled = no\n\[[\da-f-]{36}\]\nenabled = yes\n/);
  expect(streamConfig(fleetOf({ listen: 2, parent: 3 }), '/t')).not.toContain(key);
});
