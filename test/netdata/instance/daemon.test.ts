import { EventEmitter, once } from 'node:events';
import { copyFileSync, existsSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { clearLeftovers, Daemon } from '../../../src/netdata/instance/daemon.ts';
import { makeShortLink } from '../../../src/netdata/instance/short-link.ts';
import { readNetdataRecord, writeNetdataRecord } from '../../../src/netdata/record.ts';
import { lifeOf, readProcess } from '../../../src/process/identity.ts';
import { homeAt } from '../../../src/store/home.ts';
import { rulesOf, ruleText, sampleAt } from '../../support/netdata.ts';
import { startProcess, tempFolder } from '../../support/sandbox.ts';
import { standInNetdata, standInProgram } from '../../support/stand-in-netdata.ts';
import { until } from '../../support/until.ts';

function launch(binary) {
  const home = homeAt(tempFolder());
  const instance = {
    folder: join(home.root, 'a b'),
    installed: { binary },
    os: 'linux',
    rules: rulesOf(''),
    fleet: {},
  };
  const events = new EventEmitter();
  const exited = once(events, 'exit');
  const daemon = new Daemon(home, instance, () => events.emit('exit'));
  onTestFinished(() => daemon.stop(''));
  return { home, instance, daemon, exited };
}

async function running(options) {
  const program = standInProgram(options);
  const launched = launch(program.binary);
  await until('its plugin', () => program.starts()[0]);
  const [netdata, plugin] = program.starts()[0].map((pid) => readProcess(pid));
  return { ...launched, program, netdata, plugin };
}

test("runs by a plain path, with none of the user's environment, is fed and asked, and tidies up", async () => {
  const { home, instance, daemon, program, netdata, plugin } = await running(
    await standInNetdata(() => ({ last_entry: 5 })),
  );
  const { shortLink, ...record } = readNetdataRecord(home);
  const run = join(shortLink, 'run');
  expect(realpathSync(shortLink)).toBe(realpathSync(instance.folder));
  expect(record).toEqual({ address: { socketPath: join(run, 'api.sock') }, instanceId: netdata.instanceId });
  expect(program.noted('arguments')).toEqual(['-D', '-c', `${shortLink}/etc/netdata.conf`, '-P', `${run}/netdata.pid`]);
  const inRun = ['NETDATA_RUN_DIR', 'TMPDIR', 'MAC_PRESSURE_RELAY'].map((name) => `${name}=${run}`);
  expect(program.noted('environment')).toEqual(
    expect.arrayContaining(['DISABLE_TELEMETRY=1', 'DO_NOT_TRACK=1', ...inRun]),
  );
  expect(program.noted('environment').join()).not.toMatch(/HOME=|DOCKER_HOST=/);

  daemon.send(sampleAt(0, { ram: { used: 50 } }));
  await until('the sample', () => program.noted('fed').includes('SET used = 50000'));
  expect(await until('an answer', () => daemon.ask().catch(() => {}))).toMatchObject({ last_entry: 5 });

  for (const cause of ['enough', 'again']) await daemon.stop(cause);
  daemon.send(sampleAt(0, {}));
  expect([lifeOf(netdata.instanceId), lifeOf(plugin.instanceId), daemon.hasPlugin()]).toEqual(['gone', 'gone', false]);
  expect([readNetdataRecord(home), existsSync(shortLink)]).toEqual([undefined, false]);
  await expect(daemon.ask()).rejects.toThrow('enough');
});

test('is ended with its children though they ignore TERM', async () => {
  const { daemon, netdata, plugin } = await running({ prelude: "trap '' TERM" });
  await daemon.stop('enough');
  expect([lifeOf(netdata.instanceId), lifeOf(plugin.instanceId)]).toEqual(['gone', 'gone']);
});

test('its helpers are ended as soon as it dies', async () => {
  const { daemon, exited, netdata, plugin } = await running();
  process.kill(netdata.pid, 'SIGKILL');
  await exited;
  expect(daemon.end).toBe('Netdata has died (SIGKILL)');
  await until('its plugin to end', () => lifeOf(plugin.instanceId) === 'gone');
});

test.for([
  ['/usr/bin/false', 'Netdata has died (exit code 1)'],
  ['/nonexistent', 'Netdata could not be started: spawn /nonexistent ENOENT'],
])('says why %s is not running', async ([binary, cause]) => {
  const { daemon, exited } = launch(binary);
  await exited;
  expect(daemon.end).toBe(cause);
});

test('a start that fails at once does not throw', () => {
  const { home, instance, daemon } = launch('no\0program');
  expect(daemon.end).toMatch(/^Netdata could not be started: /);
  expect([daemon.reloadRules(instance), readNetdataRecord(home)]).toEqual([false, undefined]);
});

test('is told of new rules only once they are written', async () => {
  const { daemon, instance, program } = await running();
  const folder = join(instance.folder, 'etc/health.d');
  rmSync(folder, { recursive: true });
  writeFileSync(folder, '');
  expect(daemon.reloadRules(instance)).toBe(false);
  rmSync(folder);
  expect(daemon.reloadRules({ ...instance, rules: rulesOf(ruleText('fresh', 'calc: $used')) })).toBe(true);
  expect(readFileSync(join(folder, 'mac_pressure.conf'), 'utf8')).toContain('fresh');
  expect(await until('the reload', () => program.noted('reloads').length)).toBe(1);
});

test.for([
  ['netdata', (id) => id, 'gone'],
  ['editor', (id) => id, 'alive'],
  ['netdata', (id) => `${id}0`, 'alive'],
  ['netdata', () => 'damaged', 'alive'],
  ['netdata', () => undefined, 'alive'],
])('a killed monitor left a program named %s, recorded as %s: it is then %s', async ([name, recorded, life]) => {
  const home = homeAt(tempFolder());
  copyFileSync('/bin/sleep', join(home.root, name));
  const left = startProcess(join(home.root, name), ['60'], { detached: true });
  await once(left, 'spawn');
  const { instanceId } = readProcess(left.pid);
  const shortLink = makeShortLink(`${home.root}/${'./'.repeat(30)}`);
  writeNetdataRecord(home, { address: {}, instanceId: recorded(instanceId), shortLink });
  await clearLeftovers(home);
  expect([lifeOf(instanceId), readNetdataRecord(home), existsSync(shortLink)]).toEqual([life, undefined, false]);
});
