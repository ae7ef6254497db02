// A life of Netdata, with its process, its pipes and the system's signals stood in for.
import { spawn } from 'node:child_process';
import { existsSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { askNetdata } from '../../../src/netdata/answer.ts';
import { clearLeftovers, Daemon } from '../../../src/netdata/instance/daemon.ts';
import { makeShortLink } from '../../../src/netdata/instance/short-link.ts';
import { readRecord, writeRecord } from '../../../src/netdata/record.ts';
import { lifeOf, readProcess } from '../../../src/process/identity.ts';
import { parseRules } from '../../../src/rules/parser/load.ts';
import { homeAt } from '../../../src/store/home.ts';
import { tempFolder } from '../../support/sandbox.ts';
import { standInChild } from '../../support/stand-in-child.ts';

/** The group 10 leaves on the signal `endsOn`. */
const world = vi.hoisted(() => ({}));

vi.mock('node:child_process', () => ({ spawn: vi.fn() }));
vi.mock('node:timers/promises', () => ({ setTimeout: async (ms) => Object.assign(world, { time: world.time + ms }) }));
vi.mock('../../../src/process/identity.ts', () => ({ lifeOf: vi.fn(), readProcess: vi.fn() }));
vi.mock('../../../src/netdata/answer.ts', () => ({ askNetdata: vi.fn() }));
vi.mock('../../../src/netdata/plugin/relay.ts', () => ({
  SYSTEM_PATH: '/bin',
  Relay: class {
    send = (sample) => world.relayed.push(sample);
    hasPlugin = () => true;
    close = () => world.relayed.push('closed');
  },
}));

const INSTANCE_ID = 'boot-ns-10-100';
const ASKED_TO_END = ['SIGTERM at 0', 'SIGCONT at 0'];

beforeEach(() => {
  Object.assign(world, { time: 0, sent: [], relayed: [], endsOn: 'SIGCONT', isGone: false, child: standInChild(10) });
  spawn.mockImplementation(() => world.child);
  readProcess.mockReturnValue({ instanceId: INSTANCE_ID, name: 'netdata' });
  vi.spyOn(process, 'kill').mockImplementation((pid, signal) => {
    if (signal !== 0) world.sent.push(pid === -10 ? `${signal} at ${world.time}` : `stray ${pid}`);
    if (world.isGone) throw new Error('ESRCH');
    world.isGone = signal === world.endsOn;
    return true;
  });
});

afterEach(() => {
  vi.resetAllMocks();
  vi.restoreAllMocks();
});

function launch() {
  const home = homeAt(tempFolder());
  const folder = join(home.root, 'a b');
  const instance = { folder, installed: { binary: '/x/netdata' }, os: 'linux', rules: parseRules({}), fleet: {} };
  const onExit = vi.fn();
  return { home, instance, onExit, daemon: new Daemon(home, instance, onExit) };
}

test("runs in a group of its own, by a plain path, with none of the user's environment, and tidies up", async () => {
  const { home, instance, daemon } = launch();
  const { shortLink, ...record } = readRecord(home);
  const run = join(shortLink, 'run');
  const address = { socketPath: join(run, 'api.sock') };
  expect([realpathSync(shortLink), record]).toEqual([instance.folder, { v: 1, address, instanceId: INSTANCE_ID }]);
  const env = { PATH: '/bin', DISABLE_TELEMETRY: '1', DO_NOT_TRACK: '1' };
  expect(spawn).toHaveBeenCalledWith(
    '/x/netdata',
    ['-D', '-c', join(shortLink, 'etc/netdata.conf'), '-P', join(run, 'netdata.pid')],
    { env: { ...env, NETDATA_RUN_DIR: run, TMPDIR: run, MAC_PRESSURE_RELAY: run }, detached: true, stdio: 'ignore' },
  );
  daemon.send('sample');
  daemon.ask();
  expect([daemon.hasPlugin(), askNetdata.mock.calls]).toEqual([true, [[address]]]);

  for (const cause of ['enough', 'again']) await daemon.stop(cause);
  daemon.send('late');
  expect([world.sent, world.relayed, daemon.hasPlugin()]).toEqual([ASKED_TO_END, ['sample', 'closed'], false]);
  expect([readRecord(home), existsSync(shortLink)]).toEqual([undefined, false]);
  await expect(daemon.ask()).rejects.toThrow('enough');
});

test.for([
  [[1, null], 'exit code 1'],
  [[null, 'SIGKILL'], 'SIGKILL'],
])('its helpers are ended as soon as it exits with %j', async ([exit, how]) => {
  readProcess.mockReturnValue(undefined);
  const { daemon, onExit } = launch();
  world.child.emit('exit', ...exit);
  expect([daemon.end, world.sent, onExit.mock.calls]).toEqual([`Netdata has died (${how})`, ASKED_TO_END, [[]]]);
  await daemon.stop('');
});

test('one that never started is not signalled', async () => {
  world.child = standInChild();
  const missing = launch();
  world.child.emit('error', new Error('ENOENT'));
  spawn.mockImplementation(() => {
    throw new Error('EAGAIN');
  });
  const starved = launch();
  expect([starved.daemon.reloadRules(starved.instance), readRecord(missing.home).instanceId]).toEqual([
    false,
    undefined,
  ]);
  for (const { daemon } of [missing, starved]) await daemon.stop('');
  expect([missing.daemon.end, starved.daemon.end, world.sent]).toEqual([
    'Netdata could not be started: ENOENT',
    'Netdata could not be started: EAGAIN',
    [],
  ]);
});

test('is told of new rules only once they are written', async () => {
  const { daemon, instance } = launch();
  const rules = parseRules({ 'a.conf': 'alarm: fresh\non: mac_pressure.ram\ncalc: $used\nevery: 1s\n' });
  const folder = join(instance.folder, 'etc/health.d');
  expect(daemon.reloadRules({ ...instance, rules })).toBe(true);
  expect(readFileSync(join(folder, 'mac_pressure.conf'), 'utf8')).toContain('fresh');
  rmSync(folder, { recursive: true });
  writeFileSync(folder, '');
  expect([daemon.reloadRules(instance), world.child.kill.mock.calls]).toEqual([false, [['SIGUSR2']]]);
  await daemon.stop('');
});

test.for([
  [INSTANCE_ID, 'alive', 'netdata', ASKED_TO_END],
  [INSTANCE_ID, 'gone', 'netdata', []],
  [INSTANCE_ID, 'alive', 'editor', []],
  ['damaged', 'alive', 'netdata', []],
  [undefined, 'alive', 'netdata', []],
])('what a killed monitor left: %s, %s, %s', async ([instanceId, life, name, sent]) => {
  const home = homeAt(tempFolder());
  const shortLink = makeShortLink(`${home.root}/${'./'.repeat(30)}`);
  writeRecord(home, { address: {}, instanceId, shortLink });
  lifeOf.mockReturnValue(life);
  readProcess.mockReturnValue({ name });
  await clearLeftovers(home);
  expect([world.sent, readRecord(home), existsSync(shortLink)]).toEqual([sent, undefined, false]);
});
