import { mkdirSync, readFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { getJson } from '../../src/engine/netdata/api.ts';
import { writeAtomically } from '../../src/host/files.ts';
import { installedPath } from '../../src/host/installation.ts';
import { installBox, treeOf } from '../support/install-box.ts';
import { verdictWhen } from '../support/monitor.ts';
import { needsProgram } from '../support/needs.ts';
import { startProcess, tempFolder } from '../support/sandbox.ts';
import { until } from '../support/until.ts';

test('an address where nothing answers changes nothing', async () => {
  const box = installBox();
  const { exitCode, stderr } = await box.run(['install', '--netdata', box.at('no.sock')]);
  expect({ exitCode, stderr }).toEqual({ exitCode: 65, stderr: expect.stringContaining('no Netdata answers at') });
  expect(treeOf(box.userHome)).toEqual({});
});

/** A Netdata that we did not start. It has our private one's settings, so that it runs no stock plugin. */
function usersNetdata(binary) {
  const root = tempFolder();
  const socket = join(root, 'api.sock');
  for (const name of ['etc', 'stock', 'plugins.d', 'cache', 'lib', 'log', 'web']) mkdirSync(join(root, name));
  const values = { root, socket, web: join(root, 'web'), hostname: 'theirs', user: userInfo().username };
  const config = readFileSync(installedPath('netdata/netdata.conf'), 'utf8')
    .replace('"{{root}}/plugins.d"', '$& "{{root}}/etc/custom-plugins.d"')
    .replace(/\{\{(\w+)\}\}/g, (_, name) => ({ ...values, retentionSeconds: 3600 })[name] ?? '');
  writeAtomically(join(root, 'etc/netdata.conf'), config);
  writeAtomically(join(root, 'etc/.opt-out-from-anonymous-statistics'), '');
  writeAtomically(join(root, 'lib/cloud.d/cloud.conf'), '[global]\n  enabled = no\n');
  const env = { PATH: '/usr/bin:/bin', DISABLE_TELEMETRY: '1', NETDATA_RUN_DIR: root, TMPDIR: root };
  async function start() {
    const args = ['-D', '-c', join(root, 'etc/netdata.conf')];
    const daemon = startProcess(binary, args, { env: { ...env, DOCKER_HOST: process.env.DOCKER_HOST } });
    await until('Netdata', () => getJson({ socketPath: socket }, '/api/v1/alarms').catch(() => undefined));
    return daemon;
  }
  return { socket, etc: join(root, 'etc'), start };
}

test("the plugin and the rules go into the user's Netdata, give the light, and come out again", async (context) => {
  const netdata = usersNetdata(needsProgram(context, 'netdata'));
  const first = await netdata.start();
  const before = treeOf(netdata.etc);
  const box = installBox();

  expect((await box.run(['install', '--netdata', netdata.socket])).stdout).toContain('Restart your Netdata');
  first.kill();
  await first.exited;
  await netdata.start();
  await verdictWhen(box.home, ({ engine, notices }) => engine === 'netdata' && !notices);
  expect((await box.run(['install'])).stdout).toContain('Nothing to change.');

  box.write('.mac-pressure/health.d/docker.conf', '');
  expect((await box.run(['doctor'])).stdout).toMatch(/^FAIL +rules .*mac_pressure.conf is missing or out of date/m);

  await box.run(['uninstall']);
  expect(treeOf(netdata.etc)).toEqual(before);
});
