// Where there is no service manager, a detached shell loop (`launcher/mac-pressure-keeper`) stands in for one.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tryReadText, writeAtomically } from '../../host/files.ts';
import type { Home } from '../../host/home.ts';
import type { ProcessFacts } from '../../host/process/facts.ts';
import { readProcess } from '../../host/process/identity.ts';
import { isGone, terminate } from '../../kill/terminate.ts';
import { refusal } from '../../model/errors.ts';
import { SECOND_MS } from '../../model/units.ts';
import { launcherPath } from '../launcher.ts';
import { userFolder } from '../programs.ts';
import type { ServiceManager, ServiceName } from './manager.ts';

/** Time for the monitor to stop its Netdata. */
const STOP_GRACE_MS = 20 * SECOND_MS;
/** Nothing else is handed on: the caller may be an agent, whose environment holds its keys and its session's marks. */
const INHERITED = /^(USER|LOGNAME|SHELL|LANG|TMPDIR|DISPLAY|WAYLAND_DISPLAY|DBUS_SESSION_BUS_ADDRESS|XDG_\w+)$/;

/** One line, `PID BIRTH`, which the shell scripts read too. */
const pidFile = (home: Home, name: ServiceName): string => join(home.root, 'services', `${name}.keeper`);

function livingKeeper(home: Home, name: ServiceName): ProcessFacts | undefined {
  const [, pid, birth] = /^(\d+) (\S+)/.exec(tryReadText(pidFile(home, name)) ?? '') ?? [];
  const facts = pid ? readProcess(Number(pid)) : undefined;
  return facts?.birth === birth && !facts?.zombie ? facts : undefined;
}

async function stop(home: Home, name: ServiceName): Promise<void> {
  const running = livingKeeper(home, name);
  const endings = await terminate(running ? [running] : [], { graceMs: STOP_GRACE_MS });
  if (!endings.every(isGone)) throw refusal(`the keeper of the ${name}, PID ${running?.pid}, could not be stopped`);
  rmSync(pidFile(home, name), { force: true });
}

export const keeper: ServiceManager = {
  isAvailable: () => true,
  unitPath: (home, name) => join(dirname(pidFile(home, name)), `${name}.json`),
  unitText: (_, service) => `${JSON.stringify({ v: 1, ...service }, null, 2)}\n`,
  isRunning: (home, name) => livingKeeper(home, name) !== undefined,
  async restart(home, { name, args, env }) {
    await stop(home, name);
    const inherited = Object.entries(process.env).filter(([variable]) => INHERITED.test(variable));
    const child = spawn(launcherPath(home, 'mac-pressure-keeper'), [pidFile(home, name), launcherPath(home), ...args], {
      cwd: '/',
      detached: true,
      stdio: 'ignore',
      env: { ...Object.fromEntries(inherited), HOME: userFolder(), ...env },
    });
    await once(child, 'spawn');
    child.unref();
    writeAtomically(pidFile(home, name), `${child.pid} ${readProcess(child.pid as number)?.birth}\n`);
  },
  stop,
  notes: () => [
    'There is no service manager here, so a small keeper restarts the monitor. After a reboot or a container ' +
      'restart, the first hook brings it back; so does `mac-pressure install`.',
  ],
};
