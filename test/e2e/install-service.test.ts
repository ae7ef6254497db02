import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { lifeOf } from '../../src/process/identity.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { readVerdict } from '../../src/store/light/read-verdict.ts';
import { runningMonitor } from '../../src/store/lock.ts';
import { AWKWARD_NAME, installBox } from '../support/install-box.ts';
import { needsProgram } from '../support/needs.ts';
import { startProcess, tempFolder } from '../support/sandbox.ts';
import { until } from '../support/until.ts';

const UID = process.getuid();
const SUPERVISED = 'supervise: { agents: { bot: { command: [sleep, "1"] } } }';
const READ_PLIST = 'import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], "rb"))))';

/** The stand-in managers start nothing, so the light that `install` waits for is put there first. */
function install(box) {
  box.publish();
  return box.run(['install']);
}

test('launchd gets a valid agent whose command runs the monitor', async (context) => {
  const python = needsProgram(context, 'python3');
  const box = installBox({ working: ['launchctl'], homeName: AWKWARD_NAME });
  const plistPath = (name) => box.at(`Library/LaunchAgents/local.mac-pressure.${name}.plist`);
  const plist = async (name) => JSON.parse((await execa(python, ['-c', READ_PLIST, plistPath(name)])).stdout);
  box.writeConfig(SUPERVISED);
  expect((await install(box)).stdout).toContain('GREEN');

  const monitor = await plist('monitor');
  expect(monitor).toMatchObject({ RunAtLoad: true, KeepAlive: true, ProcessType: 'Interactive' });
  expect(statSync(plistPath('monitor')).mode & 0o777).toBe(0o644);
  expect(box.calls('launchctl')).toContain(`bootstrap gui/${UID} ${plistPath('monitor')}`);
  expect(await plist('supervisor')).toMatchObject({
    ProgramArguments: [join(box.home.root, 'bin/mac-pressure'), 'supervise'],
    AbandonProcessGroup: true,
  });
  expect((await install(box)).stdout).toContain('Nothing to change.');

  // A changed definition is loaded anew, although the first bootstrap after a bootout fails.
  box.env.DOCKER_CONTEXT = 'other';
  expect((await install(box)).exitCode).toBe(0);
  expect(existsSync(join(box.tools, 'launchctl.local.mac-pressure.monitor'))).toBe(true);

  const [program, ...args] = monitor.ProgramArguments;
  const job = startProcess(program, args, { env: { HOME: box.userHome, ...monitor.EnvironmentVariables } });
  await until('the monitor', () => runningMonitor(box.home)?.pid === job.pid);
  job.kill();
  await job.exited;

  await box.run(['uninstall']);
  expect(box.calls('launchctl')).toContain(`bootout gui/${UID}/local.mac-pressure.supervisor`);
  expect(['monitor', 'supervisor'].map(plistPath).filter(existsSync)).toEqual([]);
});

test("launchd's agent goes on uninstall after our home was deleted, unless it serves another home", async () => {
  const box = installBox({ working: ['launchctl'], homeName: AWKWARD_NAME });
  const plist = 'Library/LaunchAgents/local.mac-pressure.monitor.plist';
  await install(box);
  // As version 0.1 spelled it.
  box.write(plist, box.read(plist).replaceAll('&amp;', '&#38;'));
  await box.run(['uninstall'], { env: { MAC_PRESSURE_HOME: box.at('.mac') } });
  expect(existsSync(box.at(plist))).toBe(true);

  rmSync(box.home.root, { recursive: true });
  await box.run(['uninstall']);
  expect(existsSync(box.at(plist))).toBe(false);
});

describe('systemd', () => {
  const UNIT = '.config/systemd/user/mac-pressure-monitor.service';

  test('gets a unit that it reads as we meant it', async (context) => {
    if (process.platform !== 'linux') context.skip('needs Linux');
    const analyze = needsProgram(context, 'systemd-analyze');
    const box = installBox({ working: ['systemctl', 'loginctl'], homeName: AWKWARD_NAME });
    expect((await install(box)).stdout).toContain('loginctl enable-linger');
    expect(box.calls('systemctl')).toEqual(
      expect.arrayContaining(['daemon-reload', 'enable mac-pressure-monitor.service'].map((call) => `--user ${call}`)),
    );

    const verify = (env) =>
      execa(analyze, ['--user', 'verify', box.at(UNIT)], { env: { XDG_RUNTIME_DIR: tempFolder(), ...env }, all: true });
    expect((await verify({})).all).toBe('');
    const { stdout: parsed } = await verify({ SYSTEMD_LOG_LEVEL: 'debug' });
    expect(parsed).toContain(`Environment: MAC_PRESSURE_HOME=${box.home.root}\n`);
    expect(parsed).toContain('Restart: always');
    expect(box.read(UNIT)).toContain(`\\"a\\" $$HOME & <b> 100%%h é/bin/mac-pressure" "start"`);
  });

  test('loses the unit on uninstall, even after our home was deleted, unless it serves another home', async () => {
    const box = installBox({ working: ['systemctl'] });
    await install(box);
    await box.run(['uninstall'], { env: { MAC_PRESSURE_HOME: box.at('.mac') } });
    expect(existsSync(box.at(UNIT))).toBe(true);

    rmSync(box.home.root, { recursive: true });
    await box.run(['uninstall']);
    expect(box.calls('systemctl')).toContain('--user disable --now mac-pressure-monitor.service');
    expect(existsSync(box.at(UNIT))).toBe(false);
  });
});

test('without a manager, a keeper starts the monitor, restarts it, and comes back with the first hook', async () => {
  const box = installBox({ env: { CLAUDE_CODE_SESSION_ID: 'of-the-installer' } });
  const pidFile = join(box.home.root, 'services/monitor.keeper');
  const keeper = () => readFileSync(pidFile, 'utf8').trim().split(' ');
  const monitorAfter = (old) =>
    until('a new monitor', () => runningMonitor(box.home)?.instanceId !== old?.instanceId && runningMonitor(box.home));

  expect((await box.run(['install', '--client', 'claude'])).stdout).toContain('keeper');
  const first = await monitorAfter(undefined);
  await until('a light', () => readVerdict(box.home.verdict).light !== 'UNKNOWN');
  if (process.platform === 'linux') expect(readFileSync(`/proc/${first.pid}/environ`, 'utf8')).not.toContain('CLAUDE');
  await box.prompt();
  expect((await box.run(['install', '--client', 'claude'])).stdout).toContain('Nothing to change.');
  expect(runningMonitor(box.home)).toEqual(first);

  process.kill(first.pid, 'SIGKILL');
  const second = await monitorAfter(first);

  // As after a container's restart: both are gone, and on Linux the keeper's PID is now someone else's.
  const [keeperPid, keeperInstanceId] = keeper();
  for (const pid of [Number(keeperPid), second.pid]) process.kill(pid, 'SIGKILL');
  await until('their end', () =>
    [keeperInstanceId, second.instanceId].every((instanceId) => lifeOf(instanceId) === 'gone'),
  );
  if (process.platform === 'linux') writeAtomically(pidFile, `${process.pid} ${keeperInstanceId}\n`);
  await Promise.all([box.prompt(), box.prompt(), box.prompt()]);
  const third = await monitorAfter(second);
  const [, revived] = keeper();

  expect((await box.run(['uninstall', '--purge'])).stderr).toBe('');
  expect([revived, third.instanceId].map(lifeOf)).toEqual(['gone', 'gone']);
  expect(existsSync(box.home.root)).toBe(false);
});

test('uninstall stops a monitor whose keeper was killed, and spares one that was started by hand', async () => {
  const box = installBox();
  await box.run(['install']);
  const stranded = await until('the monitor', () => runningMonitor(box.home));
  const [pid, instanceId] = readFileSync(join(box.home.root, 'services/monitor.keeper'), 'utf8').split(' ');
  process.kill(Number(pid), 'SIGKILL');
  await until("the keeper's end", () => lifeOf(instanceId) === 'gone');
  await box.run(['uninstall']);
  expect(lifeOf(stranded.instanceId)).toBe('gone');

  const byHand = box.start(['start']);
  await until('the monitor', () => runningMonitor(box.home));
  expect((await box.run(['install'])).stdout).toContain(`A monitor already runs, PID ${byHand.pid}`);
  expect(await box.run(['uninstall', '--purge'])).toMatchObject({ exitCode: 77 });
  expect(runningMonitor(box.home)?.pid).toBe(byHand.pid);
});
