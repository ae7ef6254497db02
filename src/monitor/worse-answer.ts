import { type Alert, type AlertStatus, type EngineReport, isCalmFeederOf } from '../core/alert.ts';

/** An alert that has not been evaluated says less than a clear one. */
const SEVERITY: Record<AlertStatus, number> = { UNINITIALIZED: 0, UNDEFINED: 1, CLEAR: 1, WARNING: 2, CRITICAL: 3 };

const keyOf = ({ chart, name }: Alert): string => `${chart}.${name}`;
const severityOf = (alert: Alert | undefined): number => (alert ? SEVERITY[alert.status] : 0);
const worstOf = (alerts: Alert[]): number => Math.max(0, ...alerts.map(severityOf));

/**
 * The one rule for the two engines: each alert is the worse of the answers at hand. Netdata counts as the judge while
 * its answer alone would give the same light.
 */
export function worseOf(builtin: Alert[], netdata: Alert[]): EngineReport {
  if (worstOf(netdata) === 0) return { engine: 'builtin', alerts: builtin };
  const alerts = new Map(builtin.map((alert) => [keyOf(alert), alert]));
  const worse = netdata.filter((alert) => severityOf(alert) > severityOf(alerts.get(keyOf(alert))));
  // Only the engine that holds an alert knows whether it is just waiting to clear.
  const feeders = netdata.filter((feeder) => worse.some((alert) => isCalmFeederOf(feeder, alert)));
  for (const alert of [...worse, ...feeders]) alerts.set(keyOf(alert), alert);
  return { engine: worstOf(netdata) >= worstOf(builtin) ? 'netdata' : 'builtin', alerts: [...alerts.values()] };
}
