// Installs and removes our login services, under whichever service manager this machine has.

import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod/mini';
import { ALL_CLIENTS } from '../../clients/index.ts';
import { MINUTE_MS } from '../../core/units.ts';
import { parseTarget, saveLogin, type Target } from '../../netdata/existing/target.ts';
import type { Config } from '../../store/config/schema.ts';
import { tryReadText, writeWithMode } from '../../store/files.ts';
import type { Home } from '../../store/home.ts';
import { runningMonitor, withLock } from '../../store/lock.ts';
import { unitsOf } from '../../supervise/unit.ts';
import { lastingPath } from '../other-programs.ts';
import type { Change, Plan } from '../plan.ts';
import { type Receipt, receiptOf } from '../receipts.ts';
import { assertWritable, notOurs, removeIfEmpty } from '../user-files.ts';
import { keeper } from './keeper.ts';
import { launchd } from './launchd.ts';
import {
  MANAGER_NAMES,
  type ManagerName,
  managerWords,
  SERVICE_NAMES,
  type Service,
  type ServiceManager,
  type ServiceName,
  serviceSchema,
} from './manager.ts';
import { SERVICE_MARK } from './restart-on-upgrade.ts';
import { systemd } from './systemd.ts';

export const MANAGERS: Record<ManagerName, ServiceManager> = { launchd, systemd, keeper };

const COMMANDS: Record<ServiceName, string> = { monitor: 'start', supervisor: 'supervise' };
/** A service gets none of the shell's variables, and these say where to look for Docker, Netdata, tmux and the clients. */
const CARRIED = [
  'DOCKER_HOST',
  'DOCKER_CONTEXT',
  'TMUX_TMPDIR',
  'MAC_PRESSURE_NETDATA',
  ...ALL_CLIENTS.flatMap(({ folderVariables }) => folderVariables),
];

const installedSchema = z.object({ manager: z.enum(MANAGER_NAMES), unitPath: z.string(), service: serviceSchema });

type InstalledService = z.infer<typeof installedSchema>;

const receipt = (name: ServiceName): Receipt<InstalledService> => receiptOf(name, installedSchema);

export const installedService = (home: Home, name: ServiceName): InstalledService | undefined =>
  receipt(name).read(home);

export const needsSupervisor = (home: Home, { supervise }: Config): boolean =>
  unitsOf(supervise, home).length > 0 || installedService(home, 'supervisor') !== undefined;

export const monitorStartedByHand = (home: Home): { pid: number } | undefined =>
  installedService(home, 'monitor') ? undefined : runningMonitor(home);

/** The target of a monitor that version 0.1 installed with a login among its arguments. */
export function loginInService(home: Home): Target | undefined {
  const [, flag, text] = installedService(home, 'monitor')?.service.args ?? [];
  const target = flag === '--netdata' && text ? parseTarget(text) : undefined;
  return target?.login ? target : undefined;
}

function defineService(home: Home, name: ServiceName, flags: string[]): Service {
  const carried = Object.entries(process.env).filter(([variable, value]) => value && CARRIED.includes(variable));
  const env = { PATH: lastingPath(), MAC_PRESSURE_HOME: home.root, [SERVICE_MARK]: name };
  return { name, args: [COMMANDS[name], ...flags], env: { ...env, ...Object.fromEntries(carried.sort()) } };
}

/** Hooks of many sessions may find a dead keeper at once. */
const underLock = (home: Home, work: () => Promise<void>): Promise<void> =>
  withLock(home.servicesLock, MINUTE_MS, work);

/** Every unit that we write sets this variable. An empty file may be replaced too, since it holds nothing to lose. */
const isForeign = (unitPath: string): boolean => !(tryReadText(unitPath) || SERVICE_MARK).includes(SERVICE_MARK);

async function removeService(home: Home, { manager, unitPath, service }: InstalledService): Promise<void> {
  await MANAGERS[manager].stop(home, service.name);
  if (!isForeign(unitPath)) rmSync(unitPath, { force: true });
  if (manager === 'keeper') removeIfEmpty(dirname(unitPath));
  receipt(service.name).remove(home);
}

/** `mustRestart`: what the service runs has changed, though its definition may not have. */
export function planService(home: Home, name: ServiceName, flags: string[] = [], mustRestart = false): Plan {
  const earlier = installedService(home, name);
  // A login over ssh may not reach the manager that the desktop uses, which is no reason to leave it.
  const managerName =
    earlier && earlier.manager !== 'keeper'
      ? earlier.manager
      : (MANAGER_NAMES.find((candidate) => MANAGERS[candidate].isAvailable()) ?? 'keeper');
  const manager = MANAGERS[managerName];
  const service = defineService(home, name, flags);
  const [unitPath, text] = [manager.unitPath(home, name), manager.unitText(home, service)];
  const notes = name === 'monitor' ? manager.notes() : [];
  const isCurrent = earlier?.unitPath === unitPath && tryReadText(unitPath) === text;
  if (isCurrent && !mustRestart && manager.isRunning(home, name)) return { changes: [], notes };

  if (isForeign(unitPath)) throw notOurs(unitPath);
  assertWritable(unitPath);
  const apply = (): Promise<void> =>
    underLock(home, async () => {
      if (earlier && earlier.unitPath !== unitPath) await removeService(home, earlier);
      receipt(name).write(home, { manager: managerName, unitPath, service });
      writeWithMode(unitPath, text, 0o644);
      await manager.restart(home, service, unitPath);
    });
  const summary = `run the ${name} under ${managerWords(managerName)}: ${unitPath}`;
  return { changes: [{ summary, details: text.trimEnd().split('\n'), apply }], notes };
}

/** For when our home, and the receipt in it, were deleted. A unit that serves another home is not ours to remove. */
function strandedService(home: Home, name: ServiceName): InstalledService | undefined {
  const service = defineService(home, name, []);
  return MANAGER_NAMES.map((manager) => ({ manager, unitPath: MANAGERS[manager].unitPath(home, name), service })).find(
    ({ manager, unitPath }) => {
      const text = tryReadText(unitPath);
      return text?.includes(SERVICE_MARK) && MANAGERS[manager].servesHome(text, home);
    },
  );
}

export function planServiceRemoval(home: Home, name: ServiceName): Change[] {
  const installed = installedService(home, name) ?? strandedService(home, name);
  if (!installed) return [];
  const apply = (): Promise<void> => underLock(home, () => removeService(home, installed));
  return [{ summary: `stop the ${name} and remove ${installed.unitPath}`, apply }];
}

export function reviveKeepers(home: Home): Promise<void> {
  return underLock(home, async () => {
    for (const name of SERVICE_NAMES) {
      const installed = installedService(home, name);
      if (installed?.manager !== 'keeper' || keeper.isRunning(home, name)) continue;
      const target = name === 'monitor' ? loginInService(home) : undefined;
      if (target) saveLogin(home, target);
      const args = target ? [COMMANDS.monitor, '--netdata', target.url] : installed.service.args;
      await keeper.restart(home, { ...installed.service, args }, installed.unitPath);
    }
  });
}
