import { join } from 'node:path';
import { refusal } from '../../core/errors.ts';
import { ownUid } from '../../process/facts.ts';
import { userFolder } from '../../store/home.ts';
import { launcherPath } from '../launcher.ts';
import { type Outcome, runProgram } from '../other-programs.ts';
import {
  leavesChildren,
  RESTART_DELAY_SECONDS,
  type ServiceManager,
  type ServiceName,
  STOP_GRACE_SECONDS,
} from './manager.ts';

const unitOf = (name: ServiceName): string => `mac-pressure-${name}.service`;
const systemctl = (...args: string[]): Outcome => runProgram('systemctl', '--user', ...args);

function systemctlOrRefuse(...args: string[]): void {
  const { ok, output } = systemctl(...args);
  if (!ok) throw refusal(`systemctl --user ${args.join(' ')} failed: ${output}`);
}

/** A unit file reads JSON's escapes, and expands `%`. */
const quote = (text: string): string => JSON.stringify(text).replaceAll('%', '%%');
const quoteArgument = (text: string): string => quote(text).replaceAll('$', () => '$$');
const environmentLine = (name: string, value: string): string => `Environment=${quote(`${name}=${value}`)}`;

export const systemd: ServiceManager = {
  isAvailable() {
    const { ok, output } = systemctl('show-environment');
    const managersHome = /^HOME=(\/.*)$/m.exec(output)?.[1];
    // Containers ship stand-ins that succeed at anything, and a manager with another HOME would never see our file.
    return ok && /^\w+=/m.test(output) && join(managersHome ?? userFolder(), '/') === join(userFolder(), '/');
  },
  unitPath: (_, name) =>
    join(process.env.XDG_CONFIG_HOME || join(userFolder(), '.config'), 'systemd/user', unitOf(name)),
  unitText: (home, service) =>
    [
      '[Unit]',
      `Description=mac-pressure ${service.name}`,
      'StartLimitIntervalSec=0',
      '',
      '[Service]',
      // Through sh, since systemd refuses a program whose own path has a quote in it.
      `ExecStart=/bin/sh ${[launcherPath(home), ...service.args].map(quoteArgument).join(' ')}`,
      ...Object.entries(service.env).map(([name, value]) => environmentLine(name, value)),
      'Restart=always',
      `RestartSec=${RESTART_DELAY_SECONDS}`,
      `TimeoutStopSec=${STOP_GRACE_SECONDS}`,
      // `mixed` would kill the shells that report the monitor's death before they could.
      `KillMode=${leavesChildren(service) ? 'process' : 'control-group'}`,
      'OOMPolicy=continue',
      '',
      '[Install]',
      'WantedBy=default.target\n',
    ].join('\n'),
  servesHome: (unitText, home) => unitText.includes(environmentLine('MAC_PRESSURE_HOME', home.root)),
  isRunning: (_, name) => ['is-active', 'is-enabled'].every((question) => systemctl(question, unitOf(name)).ok),
  async restart(_, { name }) {
    systemctlOrRefuse('daemon-reload');
    systemctlOrRefuse('enable', unitOf(name));
    systemctlOrRefuse('restart', unitOf(name));
  },
  async stop(_, name) {
    systemctl('disable', '--now', unitOf(name));
    if (systemctl('is-active', unitOf(name)).ok) throw refusal(`systemd did not stop ${unitOf(name)}`);
  },
  notes: () =>
    runProgram('loginctl', 'show-user', `${ownUid()}`, '--property=Linger').output === 'Linger=yes'
      ? []
      : ['systemd stops the monitor when you log out. To keep it running: loginctl enable-linger'],
};
