// The engines that turn charts into alerts: the built-in one, which always runs, and a Netdata beside it if there is one.

import {
  type Alert,
  type EngineName,
  type EngineReport,
  isRaised,
  keyOfAlert,
  STATUS_SEVERITY,
} from '../core/alert.ts';
import type { Sample } from '../core/chart.ts';
import { usageError } from '../core/errors.ts';
import type { NetdataEngine, NetdataOptions } from '../netdata/engine.ts';
import { startExistingNetdata } from '../netdata/existing/engine.ts';
import { clearLeftovers } from '../netdata/instance/daemon.ts';
import { PrivateNetdata } from '../netdata/instance/engine.ts';
import { findNetdata, GET_NETDATA } from '../netdata/instance/find.ts';
import { BuiltinEngine } from '../rules/engine/engine.ts';
import { PersistentEngine } from '../rules/engine/persistent-engine.ts';
import { isInFleet } from '../store/config/fleet.ts';
import type { Address } from '../store/http.ts';

export interface EngineOptions extends NetdataOptions {
  /** `auto` is Netdata where it is installed. */
  choice: EngineName | 'auto';
  /** A Netdata that we did not start, and which runs our plugin itself. */
  netdata?: Address;
  /** The samples are this machine's, so what is raised is kept for the next monitor. */
  isLive?: boolean;
}

/** Both engines as one. Only `stop` ever waits, and nothing throws. */
export interface Engine extends Omit<NetdataEngine, 'feed' | 'alerts'> {
  feed(sample: Sample): void;
  /** The latest that is known. */
  report(): EngineReport;
}

const FLEET_NOTICE = `This machine is not in the fleet, because streaming needs Netdata: ${GET_NETDATA}`;

const severityOf = (alert: Alert | undefined): number => (alert ? STATUS_SEVERITY[alert.status] : 0);
const worstOf = (alerts: Alert[]): number => Math.max(0, ...alerts.map(severityOf));

/**
 * Gives each alert the worse of the two engines' answers. The report is credited to Netdata while its answer alone
 * would give the same light.
 */
export function worseOf(builtin: Alert[], netdata: Alert[]): EngineReport {
  if (worstOf(netdata) === 0) return { engine: 'builtin', alerts: builtin };
  const alerts = new Map(builtin.map((alert) => [keyOfAlert(alert), alert]));
  const worse = netdata.filter((alert) => severityOf(alert) > severityOf(alerts.get(keyOfAlert(alert))));
  for (const alert of worse) alerts.set(keyOfAlert(alert), alert);
  return { engine: worstOf(netdata) >= worstOf(builtin) ? 'netdata' : 'builtin', alerts: [...alerts.values()] };
}

function startNetdata(options: EngineOptions): NetdataEngine | undefined {
  const { choice, netdata } = options;
  if (netdata) return startExistingNetdata(netdata, options);
  const installed = choice === 'builtin' ? undefined : findNetdata();
  if (installed) return new PrivateNetdata(options, installed);
  if (choice === 'netdata') throw usageError(`Netdata was not found: ${GET_NETDATA}, or use --engine builtin`);
  return undefined;
}

/** Call it only with the monitor's lock: it ends the Netdata that a killed monitor left behind. */
export async function startEngine(options: EngineOptions): Promise<Engine> {
  const { home, rules, os, isLive } = options;
  await clearLeftovers(home);
  const builtin = isLive ? new PersistentEngine(rules, os, home.raisedAlerts) : new BuiltinEngine(rules, os);
  const netdata = startNetdata(options);
  let { fleet } = options;
  return {
    feed: (sample) => {
      builtin.feed(sample);
      netdata?.feed(sample, builtin.report().alerts.some(isRaised));
    },
    report: () => (netdata ? worseOf(builtin.report().alerts, netdata.alerts()) : builtin.report()),
    setRules: (next) => {
      builtin.setRules(next);
      netdata?.setRules(next);
    },
    setFleet: (next) => {
      fleet = next;
      netdata?.setFleet(next);
    },
    notices: () => netdata?.notices() ?? (isInFleet(fleet) ? [FLEET_NOTICE] : []),
    stop: async () => netdata?.stop(),
  };
}
