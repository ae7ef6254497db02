import * as z from 'zod/mini';

export const ENGINES = ['netdata', 'builtin'] as const;
export type EngineName = (typeof ENGINES)[number];

export const ENGINE_TITLES: Record<EngineName, string> = { netdata: 'Netdata', builtin: 'built-in engine' };

export const ALERT_STATUSES = ['UNINITIALIZED', 'UNDEFINED', 'CLEAR', 'WARNING', 'CRITICAL'] as const;
export type AlertStatus = (typeof ALERT_STATUSES)[number];

/** Higher is worse. An alert that has not been evaluated says less than a clear one. */
export const STATUS_SEVERITY: Record<AlertStatus, number> = {
  UNINITIALIZED: 0,
  UNDEFINED: 1,
  CLEAR: 1,
  WARNING: 2,
  CRITICAL: 3,
};

/** One rule on one chart. */
export interface Alert {
  name: string;
  chart: string;
  status: AlertStatus;
  value: number | null;
  units: string;
  /** The rule's general fix. */
  info: string;
  /** The rule's `component` in lower case, or '' when it has none. */
  component: string;
  /** A rule without `warn` or `crit`: it only computes a value for other rules. */
  isFeeder: boolean;
  /** Its cause has ended, and it only waits to clear. `secondsLeft` is 0 where its rule does not say for how long. */
  recovery?: { secondsLeft: number };
}

/** How the name of every shipped alert begins. */
export const ALERT_PREFIX = 'mac_pressure_';

export const shortAlertName = (name: string): string =>
  name.startsWith(ALERT_PREFIX) ? name.slice(ALERT_PREFIX.length) : name;

/** As Netdata's API names it. */
export const keyOfAlert = ({ chart, name }: Pick<Alert, 'chart' | 'name'>): string => `${chart}.${name}`;

export const isRaised = ({ status }: Pick<Alert, 'status'>): boolean => status === 'WARNING' || status === 'CRITICAL';

/** A text that is equal for two lists in which the same alerts are raised to the same status. */
export const raisedSignature = (alerts: Alert[]): string =>
  alerts
    .filter(isRaised)
    .map((alert) => `${keyOfAlert(alert)}=${alert.status}`)
    .join();

/** Why the light cannot be trusted, and what mends that. */
export const faultSchema = z.object({
  cause: z.string(),
  /** A command, or one short step. */
  mend: z.string(),
});

export type Fault = z.output<typeof faultSchema>;

export const START_COMMAND = 'mac-pressure start';
export const DOCTOR_COMMAND = 'mac-pressure doctor';

export const mendText = (mend: string): string => `Mend: ${mend}`;
export const faultText = ({ cause, mend }: Fault): string => `${cause}. ${mendText(mend)}`;

export interface EngineReport {
  /** Whose answer gave the light. */
  engine: EngineName;
  /** Every alert, feeders and clear ones included. */
  alerts: Alert[];
}
