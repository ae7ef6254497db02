import { hostname } from 'node:os';
import { UserError, usageError } from '../../core/errors.ts';
import { safeName } from '../../core/safe-text.ts';
import { MiB, SECOND_MS } from '../../core/units.ts';
import { LIGHTS, type Light, VERDICT_LIFE_MS } from '../../core/verdict.ts';
import { type Fleet, formatEndpoint } from '../../store/config/fleet.ts';
import type { Home } from '../../store/home.ts';
import { type Address, getJson } from '../api.ts';
import { readMachineId, readRecord } from '../record.ts';
import { explainFailure, memberTls } from './tls.ts';

export const MAX_MACHINES = 100;
const NAME_LIMIT = 63;

export interface Machine {
  name: string;
  /** That machine's own verdict. UNKNOWN when it has stopped streaming. */
  light: Light;
  isThisMachine: boolean;
  /** These are left out when they are not known. */
  availableBytes?: number;
  cpuPercent?: number;
  /** When it last sent its light. */
  at?: number;
}

/** Netdata's `allmetrics`, unchecked. */
type Metrics = Record<string, { last_updated?: unknown; dimensions?: Record<string, { value?: unknown }> } | undefined>;

export const ownName = (fleet: Fleet): string => fleet.name ?? hostname().replace(/[^\w.-]/g, '_');

const finite = (value: unknown): number | undefined => (Number.isFinite(value) ? (value as number) : undefined);

/** A machine as the parent lists it. Machines may share a name, so each is asked for by its id. */
interface Listed {
  name: string;
  id: string;
  /** Its stream has closed, as when its monitor is killed. */
  hasLeft: boolean;
}

/** Netdata keeps a departed machine's last values, so only a fresh light of a machine that still streams counts. */
export function machineOf(
  { name, hasLeft }: Omit<Listed, 'id'>,
  metrics: Metrics | null,
  isThisMachine: boolean,
  now: number,
): Machine {
  const value = (chart: string, dimension: string): number | undefined =>
    finite(metrics?.[`mac_pressure.${chart}`]?.dimensions?.[dimension]?.value);
  const at = (finite(metrics?.['mac_pressure.light']?.last_updated) ?? 0) * SECOND_MS;
  const machine = { name: safeName(name, NAME_LIMIT), isThisMachine, at: at || undefined };
  if (hasLeft || Math.abs(now - at) > VERDICT_LIFE_MS) return { ...machine, light: 'UNKNOWN' };
  const availableMiB = value('memory', 'available');
  return {
    ...machine,
    light: LIGHTS[value('light', 'light') ?? -1] ?? 'UNKNOWN',
    availableBytes: availableMiB && Math.round(availableMiB * MiB),
    cpuPercent: value('cpu', 'busy'),
  };
}

function parentAddress(home: Home, { parent, listen, key = '' }: Fleet): Address {
  if (parent) return { ...parent, protocol: 'https:', tls: memberTls(key) };
  if (!listen) throw usageError(`this machine is in no fleet: set fleet.parent or fleet.listen in ${home.config}`);
  const address = readRecord(home)?.address;
  if (address) return address;
  throw unreachable('this machine is the parent, and its monitor is not running on Netdata: mac-pressure start');
}

/** As for any light that cannot be known. */
const unreachable = (message: string): UserError => new UserError(message, LIGHTS.indexOf('UNKNOWN'));

/** Netdata's `info`, unchecked. Its two lists are in the same order. */
type Info = {
  mirrored_hosts?: unknown;
  mirrored_hosts_status?: ({ guid?: unknown; reachable?: unknown } | null)[];
} | null;

async function listHosts(address: Address, { parent }: Fleet): Promise<Listed[]> {
  try {
    const info = (await getJson(address, '/api/v1/info')) as Info;
    if (!Array.isArray(info?.mirrored_hosts)) throw new Error('it is not a Netdata');
    return info.mirrored_hosts
      .map((name, index) => {
        const status = info.mirrored_hosts_status?.[index];
        return { name: String(name), id: String(status?.guid ?? name), hasLeft: status?.reachable === false };
      })
      .sort((a, b) => a.name.localeCompare(b.name))
      .slice(0, MAX_MACHINES);
  } catch (error) {
    const where = parent ? `at ${formatEndpoint(parent)}` : 'on this machine';
    throw unreachable(`the fleet's parent ${where} cannot be read: ${explainFailure(error)}`);
  }
}

/** Every machine that the parent knows, by name. Throws a `UserError`. */
export async function readFleet(home: Home, fleet: Fleet): Promise<Machine[]> {
  const address = parentAddress(home, fleet);
  const ownId = readMachineId(home);
  const charts = encodeURIComponent('mac_pressure.light mac_pressure.memory mac_pressure.cpu');
  return Promise.all(
    (await listHosts(address, fleet)).map(async (listed) => {
      const { name, id } = listed;
      const path = `/host/${encodeURIComponent(id)}/api/v1/allmetrics?format=json&filter=${charts}`;
      const metrics = (await getJson(address, path).catch(() => null)) as Metrics | null;
      return machineOf(listed, metrics, ownId ? id === ownId : name === ownName(fleet), Date.now());
    }),
  );
}
