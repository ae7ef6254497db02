import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { createServer, get } from 'node:http';
import { userInfo } from 'node:os';
import { basename, join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { getJson } from '../../src/netdata/api.ts';
import { lifeOf } from '../../src/process/identity.ts';
import { shippedLayer } from '../../src/rules/parser/load.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { installedPath } from '../../src/store/installation.ts';
import { runningMonitor } from '../../src/store/lock.ts';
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

/** What that Netdata itself says of `ram`, once it says this. */
const ramBecomes = (socketPath, status) =>
  until(
    `ram to be ${status} in Netdata`,
    async () => {
      const { alarms } = await getJson({ socketPath }, '/api/v1/alarms?all').catch(() => ({}));
      return alarms?.['mac_pressure.ram.mac_pressure_ram']?.status === status;
    },
    90_000,
  );

const isRamLit = ({ reasons }) => reasons.some(({ alert }) => alert === 'mac_pressure_ram');

test("a bar that is raised rises at once, and in the user's Netdata at its restart", async (context) => {
  const netdata = usersNetdata(needsProgram(context, 'netdata'));
  let daemon = await netdata.start();
  const restart = async () => {
    daemon.kill();
    await daemon.exited;
    daemon = await netdata.start();
  };
  const box = installBox();
  // A reading that does not depend on this machine.
  const rule = 'alarm: mac_pressure_ram\non: mac_pressure.ram\ncalc: 20\nevery: 1s\nwarn: $this > $ram.yellow\n';
  box.write('.mac-pressure/health.d/mine.conf', `ram.yellow = 15\n${rule}`);
  await box.run(['install', '--netdata', netdata.socket]);
  await restart();
  await ramBecomes(netdata.socket, 'WARNING');
  await verdictWhen(box.home, (verdict) => verdict.engine === 'netdata' && isRamLit(verdict));

  expect((await box.run(['threshold', 'ram.yellow', '25'])).stdout).toContain('once you restart it');
  expect(isRamLit(await verdictWhen(box.home, ({ notices }) => /present rules/.test(notices)))).toBe(false);
  await ramBecomes(netdata.socket, 'WARNING');
  await restart();
  await ramBecomes(netdata.socket, 'CLEAR');
  expect(isRamLit(await verdictWhen(box.home, ({ engine, notices }) => engine === 'netdata' && !notices))).toBe(false);
  await box.run(['uninstall']);
});

test('the shipped files work as they are when they are copied into a Netdata by hand', async (context) => {
  const netdata = usersNetdata(needsProgram(context, 'netdata'));
  for (const [path, text] of Object.entries(shippedLayer())) {
    writeAtomically(join(netdata.etc, `health.d/mac_pressure_${basename(path)}`), text);
  }
  const probe = 'alarm: probe\non: mac_pressure.ram\ncalc: $ram.yellow\nevery: 1s\n';
  writeAtomically(join(netdata.etc, 'health.d/probe.conf'), probe);
  mkdirSync(join(netdata.etc, 'custom-plugins.d'));
  const plugin = `#!/bin/sh\nMAC_PRESSURE_NODE=${process.execPath} exec ${installedPath('netdata/mac_pressure.plugin')}\n`;
  writeAtomically(join(netdata.etc, 'custom-plugins.d/mac_pressure.plugin'), plugin, 0o755);
  await netdata.start();
  const valueAt = async (key) =>
    (await getJson({ socketPath: netdata.socket }, '/api/v1/alarms?all')).alarms[key]?.value;
  expect(await until('the bar', () => valueAt('mac_pressure.ram.probe'), 90_000)).toBe(85);
  const floor = await until('the floor', () => valueAt('mac_pressure.memory.mac_pressure_brake_floor'));
  expect([floor >= 128, floor <= 1024]).toEqual([true, true]);
  const log = readFileSync(join(netdata.etc, '../log/error.log'), 'utf8');
  expect(log.match(/Health configuration at line.*/g)).toBeNull();
});

test('uninstall keeps a file that the user has put in the place of ours', async (context) => {
  const netdata = usersNetdata(needsProgram(context, 'netdata'));
  await netdata.start();
  const box = installBox();
  await box.run(['install', '--no-service', '--netdata', netdata.socket]);
  const rules = join(netdata.etc, 'health.d/mac_pressure.conf');
  writeAtomically(rules, '# mine\n');
  await box.run(['uninstall']);
  expect(filesIn(netdata.etc).filter((path) => path.includes('mac_pressure'))).toEqual([rules]);
});

/** The user's Netdata, with our files in it, behind a proxy that wants a login. */
async function behindLogin(context, box) {
  const netdata = usersNetdata(needsProgram(context, 'netdata'));
  let daemon = await netdata.start();
  const password = `pw-${process.pid}-${Date.now()}`;
  const proxy = createServer(({ url, headers }, response) => {
    if (headers.authorization !== `Basic ${btoa(`me:${password}`)}`) return response.writeHead(401).end();
    const asked = get({ socketPath: netdata.socket, path: url, agent: false }, (answer) => answer.pipe(response));
    asked.on('error', () => response.destroy());
  }).listen(0, '127.0.0.1');
  onTestFinished(() => proxy.close().closeAllConnections());
  await once(proxy, 'listening');
  const host = `127.0.0.1:${proxy.address().port}`;
  return {
    password,
    host,
    async restart() {
      daemon.kill();
      await daemon.exited;
      daemon = await netdata.start();
    },
    /** Waits for a verdict from now on that Netdata gave. */
    isHeard(since = Date.now()) {
      return verdictWhen(box.home, ({ engine, at }) => engine === 'netdata' && at > since);
    },
    isInArguments: async () => (await execa('ps', ['-Aww', '-o', 'args='])).stdout.includes(password),
    /** Each file that holds the password, with its mode. */
    holders: (folder = box.userHome) =>
      filesIn(folder)
        .filter((path) => readFileSync(path, 'utf8').includes(password))
        .map((path) => `${path.slice(box.home.root.length + 1)} ${(statSync(path).mode & 0o777).toString(8)}`),
  };
}

const filesIn = (folder) =>
  readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return filesIn(path);
    return entry.isFile() && !path.endsWith('.tmp') ? [path] : [];
  });

const SAVED = 'services/netdata-login.json 600';
const IN_USE = 'state/netdata.json 600';

test.for(['launchctl', 'systemctl'])(
  'a password in the URL reaches no output and no unit of %s',
  async (manager, context) => {
    const box = installBox({ working: [manager] });
    const { host, password, holders } = await behindLogin(context, box);
    const url = `http://me:${password}@${host}`;
    box.publish();
    for (const [args, exitCode] of [
      [['install', '--netdata', `${url.replace('me:', 'other:')}`], 65],
      [['install', '--netdata', url.replace('http', 'ftp')], 64],
      [['install', '--netdata', url, '--dry-run'], 0],
      [['install', '--netdata', url], 0],
      [['install', '--netdata', `${url}/elsewhere`], 77],
      [['doctor', '--json'], expect.any(Number)],
    ]) {
      expect(await box.run(args, { all: true })).toMatchObject({
        exitCode,
        all: expect.not.stringContaining(password),
      });
    }
    expect(holders()).toEqual([SAVED]);
    await box.run(['uninstall']);
    expect(holders()).toEqual([]);
  },
);

test('a password from standard input works, and one that an older release installed is cleaned', async (context) => {
  const box = installBox();
  const { host, password, holders, isHeard, isInArguments, restart } = await behindLogin(context, box);
  await box.run(['install', '--netdata', `http://me@${host}`, '--password-stdin'], { input: `${password}\r\n` });
  await restart();
  await isHeard();
  expect([await isInArguments(), holders()]).toEqual([false, [SAVED, IN_USE]]);

  // What release 0.1.0 stored, after a reboot.
  const [keeperPid, keeperInstanceId] = box.read('.mac-pressure/services/monitor.keeper').split(' ');
  process.kill(Number(keeperPid));
  await until("the keeper's end", () => lifeOf(keeperInstanceId) === 'gone');
  const url = `http://me:${password}@${host}`;
  for (const name of ['receipts/netdata.json', 'receipts/monitor.json', 'services/monitor.json']) {
    box.write(`.mac-pressure/${name}`, box.read(`.mac-pressure/${name}`).replace(`http://${host}`, url));
  }
  rmSync(box.home.netdataLogin);
  const byOldUnit = box.start(['start', '--netdata', url]);
  await isHeard();
  expect([await isInArguments(), existsSync(box.home.netdataLogin)]).toEqual([false, false]);
  byOldUnit.kill();
  await byOldUnit.exited;
  await box.run(['install', '--revive']);
  await until('the monitor', () => runningMonitor(box.home));
  await isHeard();
  expect(await isInArguments()).toBe(false);
  const { stdout } = await box.run(['doctor']);
  expect(stdout).toContain("shows Netdata's password");
  expect(stdout + byOldUnit.output()).not.toContain(password);

  await box.run(['install', '--no-service']);
  await isHeard();
  expect([await isInArguments(), holders()]).toEqual([false, [SAVED, IN_USE]]);
  expect((await box.run(['install'])).stdout).toContain('Nothing to change.');
});
