import { existsSync, realpathSync } from 'node:fs';
import type { ClientId } from '../clients/index.ts';
import { refusal } from '../core/errors.ts';
import type { Target } from '../netdata/existing/target.ts';
import { findNetdata, GET_NETDATA } from '../netdata/instance/find.ts';
import { noticesOn, readConfig } from '../store/config/load.ts';
import type { Config } from '../store/config/schema.ts';
import type { Home } from '../store/home.ts';
import { installedPath } from '../store/installation.ts';
import { runningMonitor } from '../store/lock.ts';
import { planContinuity } from './continuity.ts';
import { installedTarget, planDropIn } from './drop-in.ts';
import { launcherPath, pathAdvice, planLauncher } from './launcher.ts';
import { joinPlans, type Plan } from './plan.ts';
import { loginInService, monitorStartedByHand, needsSupervisor, planService } from './services/service.ts';
import { findClients } from './settings/client-settings.ts';
import { CLIENTS_WITH_STATUS_LINE, type Extras, planRegistration, STATUS_LINE_TITLES } from './settings/register.ts';
import { assertWritable } from './user-files.ts';

export interface InstallOptions extends Extras {
  /** By default, every client that is found. */
  client?: ClientId[];
  service: boolean;
  continuity?: boolean;
  /** A Netdata that already runs as the user. */
  netdata?: Target;
}

function planClients(home: Home, { client, statusline, allowFixes }: InstallOptions): Plan {
  const clients = [...new Set(client ?? findClients())];
  const plan = joinPlans(clients.map((name) => planRegistration(home, name, { statusline, allowFixes })));
  if (clients.length === 0) {
    plan.notes.push('No agent client was found. Install one and run this again, or name one with --client.');
  }
  if (statusline && !clients.some((name) => CLIENTS_WITH_STATUS_LINE.includes(name))) {
    plan.notes.push(`Only ${STATUS_LINE_TITLES} has a status line; none was set.`);
  }
  if (plan.changes.length > 0) plan.notes.push('Restart any agent session that is open, so that it loads the hooks.');
  return plan;
}

function planServices(home: Home, config: Config, monitorFlags: string[], mustRestart: boolean): Plan {
  const byHand = monitorStartedByHand(home);
  return joinPlans([
    planService(home, 'monitor', monitorFlags, mustRestart),
    needsSupervisor(home, config) ? planService(home, 'supervisor', [], mustRestart) : {},
    { notes: byHand ? [`A monitor already runs, PID ${byHand.pid}. The service takes over when it ends.`] : [] },
  ]);
}

/** Changes nothing. Throws when a file that would be edited does not parse, or cannot be written. */
export async function planInstall(home: Home, options: InstallOptions): Promise<Plan> {
  if (existsSync(home.root) && realpathSync(home.root) === installedPath()) {
    throw refusal(`${home.root} is the installation itself. Set MAC_PRESSURE_HOME to a folder of its own.`);
  }
  assertWritable(launcherPath(home));
  const reading = await readConfig(home);
  const { config } = reading;
  const notes: (string | undefined)[] = noticesOn(reading);
  if (!options.service && !runningMonitor(home)) notes.push('Start the monitor with: mac-pressure start');
  const netdata = options.netdata ?? installedTarget(home) ?? loginInService(home);
  notes.push(pathAdvice(home));
  if (!netdata && !findNetdata())
    notes.push(`The built-in engine stands in for Netdata. For the dashboard and the fleet: ${GET_NETDATA}`);

  const launcher = planLauncher(home);
  const dropIn = netdata && (await planDropIn(home, netdata));
  const flags = netdata ? ['--netdata', netdata.url] : [];
  const mustRestart = launcher.length > 0 || Boolean(dropIn?.hasNewLogin);
  return joinPlans([
    { changes: launcher },
    { changes: options.continuity ? await planContinuity(home) : [] },
    planClients(home, options),
    dropIn ?? {},
    options.service || loginInService(home) ? planServices(home, config, flags, mustRestart) : {},
    { notes: notes.filter((note) => note !== undefined) },
  ]);
}
