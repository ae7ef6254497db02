import { once } from 'node:events';
import { closeSync, constants, existsSync, openSync, readFileSync, readSync, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startEngine } from '../../src/monitor/engines.ts';
import { clearLeftovers, Daemon } from '../../src/netdata/instance/daemon.ts';
import { writeInstanceFiles } from '../../src/netdata/instance/files.ts';
import { findNetdata } from '../../src/netdata/instance/find.ts';
import { makeShortLink, removeShortLink } from '../../src/netdata/instance/short-link.ts';
import { Relay } from '../../src/netdata/plugin/relay.ts';
import { readRecord, writeRecord } from '../../src/netdata/record.ts';
import { lifeOf, readProcess } from '../../src/process/identity.ts';
import { tryReadText, writeAtomically } from '../../src/store/files.ts';
import { homeAt } from '../../src/store/home.ts';
import { RAM_RULE, rulesOf, sampleAt } from '../support/netdata.ts';
import { startProcess, tempFolder } from '../support/sandbox.ts';
import { slowTest } from '../support/slow.ts';
import { until } from '../support/until.ts';

const instanceIn = (folder, binary = '') => ({
  folder,
  installed: { binary },
  os: 'darwin',
  rules: rulesOf(RAM_RULE),
  fleet: { name: 'studio' },
});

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

test('links only to a folder whose path Netdata cannot take, and removes only such a link', () => {
  expect(makeShortLink(`/${'a'.repeat(59)}`)).toBeUndefined();
  const folder = join(tempFolder(), 'a b');
  writeAtomically(join(folder, 'file'), '');
  const link = makeShortLink(folder);
  expect([realpathSync(link), statSync(dirname(link)).mode & 0o777]).toEqual([folder, 0o700]);
  for (const path of [link, link, join(folder, 'file'), undefined]) removeShortLink(path);
  expect([existsSync(dirname(link)), existsSync(join(folder, 'file'))]).toEqual([false, true]);
});

test('the relay sends nothing without a plugin, never waits for a stuck one, and never tears a line', () => {
  const folder = tempFolder();
  const relay = new Relay(folder, 'linux');
  const open = (name) => openSync(join(folder, name), constants.O_RDWR | constants.O_NONBLOCK);
  const feed = open('feed');
  const buffer = Buffer.alloc(2 ** 20);
  const read = () => buffer.toString('utf8', 0, readSync(feed, buffer));
  relay.send(sampleAt(0, {}));
  expect(read).toThrow('EAGAIN');
  const alive = open('alive');
  for (let n = 0; n < 500; n++) relay.send(sampleAt(0, {}));
  const first = read();
  relay.send(sampleAt(0, {}));
  expect(first + read()).toMatch(/^(BEGIN mac_\S+( 1000000)?\n(SET \w+ =\n)+END\n)+$/);
  for (const fd of [feed, alive]) closeSync(fd);
  expect(relay.hasPlugin()).toBe(false);
  relay.close();
});

slowTest(
  "a daemon gets none of the user's environment, and is ended with its children though it ignores TERM",
  async () => {
    const home = homeAt(tempFolder());
    const [binary, seen] = [join(home.root, 'netdata'), join(home.root, 'seen')];
    writeAtomically(
      binary,
      `#!/bin/sh\ntrap '' TERM\nsleep 60 &\n{ env; echo "child $!"; } > '${seen}'\nwait\n`,
      0o700,
    );
    const daemon = new Daemon(home, instanceIn(join(home.state, 'netdata'), binary), () => {});
    const child = readProcess(Number(await until('it to run', () => /child (\d+)/.exec(tryReadText(seen))?.[1])));
    expect(tryReadText(seen)).toContain('DISABLE_TELEMETRY=1');
    expect(tryReadText(seen)).not.toContain('DOCKER_HOST');
    const { instanceId } = readRecord(home);
    await daemon.stop('enough');
    expect([lifeOf(instanceId), lifeOf(child.instanceId), readRecord(home)]).toEqual(['gone', 'gone', undefined]);
    await expect(daemon.ask()).rejects.toThrow('enough');
  },
);

test.for([
  ['/usr/bin/false', 'Netdata has died (exit code 1)'],
  ['/nonexistent', 'Netdata could not be started: spawn /nonexistent ENOENT'],
])('says why %s is not running', async ([binary, cause]) => {
  const home = homeAt(tempFolder());
  const onExit = vi.fn();
  const daemon = new Daemon(home, instanceIn(join(home.state, 'netdata'), binary), onExit);
  await until('its end', () => onExit.mock.calls.length);
  expect(daemon.end).toBe(cause);
  await daemon.stop('');
});

test('a recorded process that is no Netdata is left alone', async () => {
  const home = homeAt(tempFolder());
  const other = startProcess('sleep', ['60'], { detached: true });
  await once(other, 'spawn');
  const { instanceId } = readProcess(other.pid);
  writeRecord(home, { address: {}, instanceId });
  await clearLeftovers(home);
  expect([lifeOf(instanceId), readRecord(home)]).toEqual(['alive', undefined]);
});

test('without Netdata, auto is the built-in engine, and asking for Netdata is an error', async () => {
  vi.stubEnv('MAC_PRESSURE_NETDATA', '/nonexistent');
  onTestFinished(() => vi.unstubAllEnvs());
  const options = { home: homeAt(tempFolder()), choice: 'auto', os: 'linux', rules: rulesOf(''), fleet: {} };
  const engine = await startEngine(options);
  engine.setRules(rulesOf(RAM_RULE));
  engine.feed(sampleAt(0, { ram: { used: 90 } }));
  expect([engine.report().engine, engine.report().alerts[0].status, engine.notices()]).toEqual([
    'builtin',
    'WARNING',
    [],
  ]);
  engine.setFleet({ parent: {} });
  expect(engine.notices()).toEqual([expect.stringContaining('streaming needs Netdata')]);
  await expect(startEngine({ ...options, choice: 'netdata' })).rejects.toThrow('Netdata was not found');
});
