// The folder of the private Netdata: its configuration, its rules and its plugin.
import { readFileSync, rmSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { tryLook } from '../../core/errors.ts';
import type { Os } from '../../core/kinds.ts';
import { osLabel } from '../../rules/parser/format.ts';
import { MAX_LOOKBACK_SECONDS } from '../../rules/parser/parse-values.ts';
import type { Rule } from '../../rules/parser/rule.ts';
import { type Fleet, ownName } from '../../store/config/fleet.ts';
import { writeAtomically } from '../../store/files.ts';
import { makePrivateFolder } from '../../store/home.ts';
import { installedPath } from '../../store/installation.ts';
import { chartDefinitions } from '../plugin/protocol.ts';
import { stampedRules } from '../stamp.ts';
import type { InstalledNetdata } from './find.ts';

export interface Instance {
  /** Holds every file of this Netdata. */
  folder: string;
  installed: InstalledNetdata;
  os: Os;
  rules: Rule[];
  fleet: Fleet;
}

/** `lib` is kept, since it holds the id by which a parent knows this machine. */
const REBUILT = ['etc', 'stock', 'plugins.d', 'cache', 'run', 'web', 'lib/health'];
const RETENTION_MARGIN_SECONDS = 60;

export const socketIn = (root: string): string => join(root, 'run/api.sock');
export const tunnelIn = (root: string): string => join(root, 'run/parent.sock');
export const logIn = (folder: string): string => join(folder, 'log/error.log');

function userName(): string {
  // A container's user may have no name. Netdata changes user only when it starts as root.
  return tryLook(() => userInfo().username) ?? 'root';
}

function mainConfig({ installed, os, fleet }: Instance, root: string): string {
  const values: Record<string, string | number> = {
    root,
    socket: socketIn(root),
    web: installed.web ?? join(root, 'web'),
    hostname: ownName(fleet),
    user: userName(),
    osLabel: osLabel(os),
    retentionSeconds: MAX_LOOKBACK_SECONDS + RETENTION_MARGIN_SECONDS,
  };
  const template = readFileSync(installedPath('netdata/netdata.conf'), 'utf8');
  return template.replace(/\{\{(\w+)\}\}/g, (whole, name: string) => String(values[name] ?? whole));
}

/** Netdata insists on a key, and logs it. This one is no secret: the gate decides who may stream. */
const API_KEY = '6d616370-7265-4373-b572-652066656574';

/** Netdata's stream.conf. It streams through fleet/tunnel.ts and receives through fleet/gate.ts, so only on Unix sockets. */
export function streamConfig({ parent, listen }: Fleet, tunnelPath: string): string {
  const sending = parent
    ? ['enabled = yes', `destination = unix:${tunnelPath}`, `api key = ${API_KEY}`, 'reconnect delay seconds = 5']
    : ['enabled = no'];
  const receiving = [
    'enabled = yes',
    'default memory mode = ram',
    'health enabled by default = auto',
    'default postpone alarms on connect seconds = 0',
  ];
  return ['[stream]', ...sending, ...(listen ? [`[${API_KEY}]`, ...receiving] : []), ''].join('\n');
}

export function writeRules({ folder, rules }: Instance): void {
  writeAtomically(join(folder, 'etc/health.d/mac_pressure.conf'), stampedRules(rules, 'host labels'));
}

/** Starts from nothing each time, so nothing that a killed Netdata left can stop the next. `root` leads to the folder. */
export function writeInstanceFiles(instance: Instance, root: string): void {
  const { folder, os, fleet } = instance;
  const write = (path: string, text: string, mode?: number): void => writeAtomically(join(folder, path), text, mode);
  for (const name of REBUILT) {
    rmSync(join(folder, name), { recursive: true, force: true });
    makePrivateFolder(join(folder, name));
  }
  write('log/error.log', '');
  write('etc/netdata.conf', mainConfig(instance, root));
  write('etc/stream.conf', streamConfig(fleet, tunnelIn(root)));
  write('etc/.opt-out-from-anonymous-statistics', '');
  write('lib/cloud.d/cloud.conf', '[global]\n  enabled = no\n');
  write('run/charts', chartDefinitions(os));
  for (const name of ['mac_pressure.plugin', 'system-info.sh']) {
    write(`plugins.d/${name}`, readFileSync(installedPath('netdata', name), 'utf8'), 0o700);
  }
  writeRules(instance);
}
