// Reads the light of every machine in the fleet from the parent's Netdata.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { elapsedMs } from '../../core/cadence.ts';
import { UserError, usageError } from '../../core/errors.ts';
import { lenient } from '../../core/lenient.ts';
import { safeName } from '../../core/safe-text.ts';
import { MiB, SECOND_MS } from '../../core/units.ts';
import { codeOfLight, LIGHTS, VERDICT_LIFE_MS } from '../../core/verdict.ts';
import { type ChartName, contextOf } from '../../signals/charts.ts';
import { type Fleet, formatEndpoint, MACHINE_NAME_LIMIT, ownName } from '../../store/config/fleet.ts';
import { tryReadText } from '../../store/files.ts';
import type { Home } from '../../store/home.ts';
import type { Address } from '../../store/http.ts';
import { getJson } from '../api.ts';
import { readNetdataRecord } from '../record.ts';
import type { FleetMachine } from './saved-lights.ts';
import { explainFailure, memberTls } from './tls.ts';

const MAX_MACHINES = 100;

const streamSchema = z.object({ guid: lenient(z.string()), reachable: lenient(z.boolean()) });
/** Netdata's `info`. Its two lists are in the same order. */
const infoSchema = z.object({
  mirrored_hosts: z.array(z.coerce.string()),
  mirrored_hosts_status: lenient(z.array(lenient(streamSchema))),
});

const chartSchema = z.object({
  last_updated: lenient(z.number()),
  dimensions: lenient(z.record(z.string(), lenient(z.object({ value: z.number() })))),
});
/** Netdata's `allmetrics`, by chart. */
const metricsSchema = z.catch(z.record(z.string(), lenient(chartSchema)), {});

/** The id by which a parent knows this machine, once our Netdata has run. */
const readOwnId = (home: Home): string | undefined =>
  tryReadText(join(home.netdataInstance, 'lib/registry/netdata.public.unique.id'))?.trim();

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
  allMetrics: unknown,
  isThisMachine: boolean,
  now: number,
): FleetMachine {
  const metrics = metricsSchema.parse(allMetrics);
  const value = (chart: ChartName | 'light', dimension: string): number | undefined =>
    metrics[contextOf(chart)]?.dimensions?.[dimension]?.value;
  const at = (metrics[contextOf('light')]?.last_updated ?? 0) * SECOND_MS;
  const machine = { name: safeName(name, MACHINE_NAME_LIMIT), isThisMachine, at: at || undefined };
  if (hasLeft || elapsedMs(at, now) > VERDICT_LIFE_MS) return { ...machine, light: 'UNKNOWN' };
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
  const address = readNetdataRecord(home)?.address;
  if (address) return address;
  throw unreachable('this machine is the parent, and its monitor is not running on Netdata: mac-pressure start');
}

/** Ends the command with the exit code of UNKNOWN. */
const unreachable = (message: string): UserError => new UserError(message, codeOfLight('UNKNOWN'));

async function listMachines(address: Address, { parent }: Fleet): Promise<Listed[]> {
  try {
    const info = infoSchema.safeParse(await getJson(address, '/api/v1/info')).data;
    if (!info) throw new Error('it is not a Netdata');
    return info.mirrored_hosts
      .map((name, index) => {
        const status = info.mirrored_hosts_status?.[index];
        return { name, id: status?.guid ?? name, hasLeft: status?.reachable === false };
      })
      .sort((a, b) => a.name.localeCompare(b.name))
      .slice(0, MAX_MACHINES);
  } catch (error) {
    const where = parent ? `at ${formatEndpoint(parent)}` : 'on this machine';
    throw unreachable(`the fleet's parent ${where} cannot be read: ${explainFailure(error)}`);
  }
}

/** Every machine that the parent knows, by name. Throws a `UserError`. */
export async function readFleet(home: Home, fleet: Fleet): Promise<FleetMachine[]> {
  const address = parentAddress(home, fleet);
  const ownId = readOwnId(home);
  const charts = encodeURIComponent((['light', 'memory', 'cpu'] as const).map(contextOf).join(' '));
  return Promise.all(
    (await listMachines(address, fleet)).map(async (listed) => {
      const { name, id } = listed;
      const path = `/host/${encodeURIComponent(id)}/api/v1/allmetrics?format=json&filter=${charts}`;
      const metrics = await getJson(address, path).catch(() => null);
      return machineOf(listed, metrics, ownId ? id === ownId : name === ownName(fleet), Date.now());
    }),
  );
}
