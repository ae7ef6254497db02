// The checks of what `install` leaves in place: the launcher and the services.
import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { readConfig } from '../../store/config/load.ts';
import type { Home } from '../../store/home.ts';
import { installedPath } from '../../store/installation.ts';
import { hasCurrentScripts, launcherPath, linkPath, pathAdvice } from '../launcher.ts';
import { runProgram } from '../other-programs.ts';
import { managerWords, type ServiceName } from '../services/manager.ts';
import { installedService, loginInService, MANAGERS, needsSupervisor } from '../services/service.ts';
import { type Finding, fail, INSTALL, ok, warn } from './finding.ts';

export function checkPath(home: Home): Finding[] {
  const advice = pathAdvice(home);
  return [advice ? warn('path', 'mac-pressure is not on PATH', advice) : ok('path', 'agents can call mac-pressure')];
}

export function checkLauncher(home: Home): Finding[] {
  if (!existsSync(launcherPath(home))) return [warn('launcher', 'not installed', INSTALL)];
  const version = runProgram(launcherPath(home), '--version');
  if (!version.ok) return [fail('launcher', `it does not start: ${version.output}`, INSTALL)];
  const target = realpathSync(linkPath(home, 'installation'));
  if (target !== installedPath()) {
    return [warn('launcher', `it starts another copy, ${version.output} in ${target}`, INSTALL)];
  }
  if (!hasCurrentScripts(home)) return [warn('launcher', 'it was written by another version', INSTALL)];
  return [ok('launcher', `it starts ${version.output} in ${target}`)];
}

function checkService(home: Home, name: ServiceName): Finding[] {
  const check = `service.${name}`;
  const installed = installedService(home, name);
  if (!installed) return [warn(check, `the ${name} does not start at login`, INSTALL)];
  const manager = MANAGERS[installed.manager];
  if (!existsSync(installed.unitPath)) return [fail(check, `${installed.unitPath} is missing`, INSTALL)];
  if (!manager.isRunning(home, name)) {
    const log = join(home.logs, `${name}-output.log`);
    return [
      fail(
        check,
        `it does not run under ${managerWords(installed.manager)}`,
        `${INSTALL}; if it stops again, see ${log}`,
      ),
    ];
  }
  if (name === 'monitor' && loginInService(home)) {
    return [warn(check, `${installed.unitPath} shows Netdata's password`, `${INSTALL}, and change that password`)];
  }
  const notes = installed.manager === 'systemd' && name === 'monitor' ? manager.notes() : [];
  return [
    ok(check, `it runs under ${managerWords(installed.manager)}`),
    ...notes.map((note) => warn('service.linger', 'lingering is off', note)),
  ];
}

export async function checkServices(home: Home): Promise<Finding[]> {
  const supervises = needsSupervisor(home, (await readConfig(home)).config);
  return [...checkService(home, 'monitor'), ...(supervises ? checkService(home, 'supervisor') : [])];
}
