// The private Netdata, with a shell script as its process and a local server as its API.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { PrivateNetdata } from '../../../src/netdata/instance/engine.ts';
import { readNetdataRecord } from '../../../src/netdata/record.ts';
import { lifeOf, readProcess } from '../../../src/process/identity.ts';
import { homeAt } from '../../../src/store/home.ts';
import { RAM_RULE, rulesOf, sampleAt } from '../../support/netdata.ts';
import { tempFolder } from '../../support/sandbox.ts';
import { standInNetdata, standInProgram } from '../../support/stand-in-netdata.ts';
import { until } from '../../support/until.ts';

/** The test changes `netdata.status` to change the answers. */
async function engineOn(binary) {
  const netdata = { status: 'CLEAR' };
  const address = await standInNetdata(() => {
    const now = Date.now() / 1000;
    return { last_entry: now, alarms: { 'mac_pressure.ram.ram': { status: netdata.status, last_updated: now } } };
  });
  const program = standInProgram(address);
  const home = homeAt(tempFolder());
  const says = () => engine.notices()[0] ?? engine.alerts()[0]?.status;
  const changes = [];
  const options = { home, os: 'linux', rules: rulesOf(RAM_RULE), fleet: {}, onChange: () => changes.push(says()) };
  const engine = new PrivateNetdata(options, { binary: binary ?? program.binary });
  // Stopping waits on the real clock for its processes.
  onTestFinished(() => vi.useRealTimers() && engine.stop());
  const feed = (used) => engine.feed(sampleAt(Date.now(), { ram: { used } }), used > 85);
  const comesToSay = (wanted) => until(`${wanted}`, () => says() === wanted);
  return { engine, home, netdata, program, changes, says, feed, comesToSay };
}

/** Its clock runs only by `vi.advanceTimersByTime`. */
function useFakeTimers() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
}

test('asks after 8 s while calm, at once when the built-in engine lights, and every 2 s while lit', async () => {
  useFakeTimers();
  const { home, netdata, changes, feed, comesToSay } = await engineOn();
  await until('its socket', () => existsSync(readNetdataRecord(home).address.socketPath));
  const hearsAfter = async (ms, status) => {
    netdata.status = status;
    vi.advanceTimersByTime(ms - 1);
    await sleep(200);
    expect(changes.at(-1)).not.toBe(status);
    vi.advanceTimersByTime(1);
    await comesToSay(status);
  };
  vi.advanceTimersByTime(1000);
  await comesToSay('CLEAR');
  await hearsAfter(8000, 'WARNING');
  await hearsAfter(2000, 'CLEAR');
  feed(90);
  await hearsAfter(500, 'CRITICAL');
  await hearsAfter(2000, 'WARNING');
  expect(changes).toEqual(['CLEAR', 'WARNING', 'CLEAR', 'CRITICAL', 'WARNING']);
});

test('repeats a sample, and no longer than for 30 s', async () => {
  const { program, feed } = await engineOn();
  await until('its plugin', () => feed(50) ?? program.samples());
  await sleep(300);
  const fed = program.samples();
  await until('a repeat', () => program.samples() > fed);
  vi.setSystemTime(Date.now() + 31_000);
  onTestFinished(() => vi.useRealTimers());
  await sleep(300);
  const repeated = program.samples();
  await sleep(3200);
  expect(program.samples()).toBe(repeated);
});

test('a death is a notice at once, and Netdata is started again', async () => {
  const { engine, program, changes, comesToSay } = await engineOn();
  await comesToSay('CLEAR');
  process.kill(program.starts()[0][0], 'SIGKILL');
  await until('a notice', () => changes[1]);
  expect(changes[1]).toMatch(/^Netdata has died \(SIGKILL\).*netdata\/log\/error\.log$/);
  await comesToSay('CLEAR');
  expect([program.starts().length, engine.notices()]).toEqual([2, []]);
});

test('a Netdata that has lost its plugin is replaced', async () => {
  const { program, feed, comesToSay } = await engineOn();
  await comesToSay('CLEAR');
  const [netdata, plugin] = program.starts()[0].map((pid) => readProcess(pid));
  process.kill(plugin.pid, 'SIGKILL');
  await until('its end', () => lifeOf(plugin.instanceId) === 'gone');
  feed(50);
  await until('another', () => program.starts().length === 2);
  expect(lifeOf(netdata.instanceId)).toBe('gone');
});

test('a Netdata that never starts is a notice', async () => {
  const { says } = await engineOn('/usr/bin/false');
  expect(await until('a notice', says)).toContain('Netdata has died (exit code 1)');
});

test('reloads only rules that changed, and restarts when it cannot or the fleet changed', async () => {
  const { engine, home, program, comesToSay } = await engineOn();
  const withBar = (bar) => engine.setRules(rulesOf(RAM_RULE.replace('85', bar)));
  await comesToSay('CLEAR');
  withBar('85.0');
  engine.setFleet({});
  expect(engine.alerts()).toHaveLength(1);
  withBar('40');
  expect(engine.alerts()).toEqual([]);
  await comesToSay('CLEAR');
  await until('the reload', () => program.noted('reloads').length);
  expect([program.starts().length, program.noted('reloads').length]).toEqual([1, 1]);

  const etc = join(home.netdataInstance, 'etc');
  rmSync(join(etc, 'health.d'), { recursive: true });
  writeFileSync(join(etc, 'health.d'), '');
  withBar('99');
  await comesToSay('CLEAR');
  expect(readFileSync(join(etc, 'health.d/mac_pressure.conf'), 'utf8')).toContain('> 99');
  engine.setFleet({ name: 'studio' });
  await until('a third start', () => program.starts().length === 3);
  expect(readFileSync(join(etc, 'netdata.conf'), 'utf8')).toContain('hostname = studio');
});

test('nothing runs after a stop, even in the middle of a restart', async () => {
  const { engine, home, program, feed, comesToSay } = await engineOn();
  await comesToSay('CLEAR');
  const netdata = readProcess(program.starts()[0][0]);
  engine.setFleet({ name: 'a' });
  await engine.stop();
  useFakeTimers();
  engine.setFleet({ name: 'b' });
  engine.setRules(rulesOf(''));
  feed(99);
  await sleep(200);
  expect([lifeOf(netdata.instanceId), readNetdataRecord(home), vi.getTimerCount()]).toEqual(['gone', undefined, 0]);
  expect(program.starts()).toHaveLength(1);
});
