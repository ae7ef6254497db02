// Where there is no service manager, a detached shell loop (`launcher/mac-pressure-keeper`) stands in for one.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { refusal } from '../../core/errors.ts';
import { SECOND_MS } from '../../core/units.ts';
import { isGone, terminate } from '../../process/end/terminate.ts';
import type { ProcessFacts } from '../../process/facts.ts';
import { lifeOf, readProcess } from '../../process/identity.ts';
import { tryReadText, writeAtomically } from '../../store/files.ts';
import { type Home, userFolder } from '../../store/home.ts';
import { runningMonitor } from '../../store/lock.ts';
import { launcherPath } from '../launcher.ts';
import { type ServiceManager, type ServiceName, STOP_GRACE_SECONDS } from './manager.ts';

/** Nothing else is handed on: the caller may be an agent, whose environment holds its keys and its session's marks. */
const INHERITED = /^(USER|LOGNAME|SHELL|LANG|TMPDIR|DISPLAY|WAYLAND_DISPLAY|DBUS_SESSION_BUS_ADDRESS|XDG_\w+)$/;

/** The shell ends at once, so that an agent that ran `install`, or its hook, is never seen as the keeper's ancestor. */
const ORPHANING_SHELL = ['-c', '"$@" >/dev/null 2>&1 & echo $!', 'sh'];

/** One line, `PID INSTANCE_ID GROUP`, which the shell scripts read too. */
const pidFile = (home: Home, name: ServiceName): string => join(home.services, `${name}.keeper`);
const readPidFile = (home: Home, name: ServiceName): string[] => tryReadText(pidFile(home, name))?.split(/\s/) ?? [];

function livingKeeper(home: Home, name: ServiceName): ProcessFacts | undefined {
  const [pid, instanceId = ''] = readPidFile(home, name);
  return lifeOf(instanceId) === 'alive' ? readProcess(Number(pid)) : undefined;
}

/** A keeper that was killed leaves its monitor running, in the process group that we made for both. */
function strandedMonitor(home: Home): ProcessFacts | undefined {
  const monitor = runningMonitor(home);
  const facts = monitor && readProcess(monitor.pid);
  const [, , group] = readPidFile(home, 'monitor');
  return facts?.instanceId === monitor?.instanceId && facts?.pgid === Number(group) ? facts : undefined;
}

async function stop(home: Home, name: ServiceName): Promise<void> {
  const running = livingKeeper(home, name) ?? (name === 'monitor' ? strandedMonitor(home) : undefined);
  const endings = await terminate(running ? [running] : [], { graceMs: STOP_GRACE_SECONDS * SECOND_MS });
  if (!endings.every(isGone)) throw refusal(`the ${name} could not be stopped: PID ${running?.pid} is still there`);
  rmSync(pidFile(home, name), { force: true });
}

export const keeper: ServiceManager = {
  isAvailable: () => true,
  unitPath: (home, name) => join(home.services, `${name}.json`),
  unitText: (_, service) => `${JSON.stringify({ v: 1, ...service }, null, 2)}\n`,
  // Its files lie in the home, so it leaves nothing behind when that is deleted.
  servesHome: () => false,
  isRunning: (home, name) => livingKeeper(home, name) !== undefined,
  async restart(home, { name, args, env }) {
    await stop(home, name);
    const inherited = Object.entries(process.env).filter(([variable]) => INHERITED.test(variable));
    const command = [launcherPath(home, 'mac-pressure-keeper'), pidFile(home, name), launcherPath(home), ...args];
    const { stdout } = await execa('/bin/sh', [...ORPHANING_SHELL, ...command], {
      cwd: '/',
      detached: true,
      stdio: ['ignore', 'pipe', 'ignore'],
      reject: false,
      extendEnv: false,
      env: { ...Object.fromEntries(inherited), HOME: userFolder(), ...env },
    });
    const started = readProcess(Number(stdout));
    if (!started) throw refusal(`${command[0]} did not start`);
    writeAtomically(pidFile(home, name), `${started.pid} ${started.instanceId} ${started.pgid}\n`);
  },
  stop,
  notes: () => [
    'There is no service manager here, so a small keeper restarts the monitor. After a reboot or a container ' +
      'restart, the first hook brings it back; so does `mac-pressure install`.',
  ],
};
