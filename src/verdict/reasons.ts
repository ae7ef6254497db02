// Words each raised alert as a reason for the light.
import { type Alert, isCalmFeederOf, isRaised } from '../core/alert.ts';
import { printable } from '../core/safe-text.ts';
import { formatValue } from '../core/units.ts';
import { lightOfAlert, RESOURCES, type Reason, type Silences } from '../core/verdict.ts';
import { isSnoozed } from './snooze.ts';

/** Splits a rule's `info` into what is wrong and what to do. */
const FIX_MARK = '. Fix: ';

export interface RaisedAlert {
  alert: Alert;
  reason: Reason;
}

/** The worst first; among equals, those that still have a cause, and then by how soon the resource hurts. */
export function raisedAlerts(alerts: Alert[], snoozed: Silences['snoozed']): RaisedAlert[] {
  return alerts
    .filter((alert) => isRaised(alert) && !isSnoozed(alert, snoozed))
    .map((alert) => ({ alert, reason: reasonFor(alert, isRecovering(alert, alerts)) }))
    .sort((a, b) => rank(a.reason) - rank(b.reason) || a.alert.name.localeCompare(b.alert.name));
}

const URGENCY: Record<Reason['resource'], number> = {
  memory: 0,
  processes: 1,
  files: 2,
  disk: 3,
  ports: 4,
  ptys: 5,
  watches: 6,
  docker: 7,
  cpu: 8,
  other: 9,
};

function rank({ light, recovering, resource }: Reason): number {
  return (light === 'RED' ? 0 : 1000) + (recovering ? 100 : 0) + URGENCY[resource];
}

function isRecovering(alert: Alert, alerts: Alert[]): boolean {
  const calm = alerts.find((feeder) => isCalmFeederOf(feeder, alert));
  return (calm?.value ?? 0) > 0;
}

function formatReading({ value, units }: Alert): string {
  if (value === null) return 'not measured';
  const { figure, rest } = formatValue(value, units);
  return figure + rest;
}

function reasonFor(alert: Alert, recovering: boolean): Reason {
  const { name, status, component } = alert;
  const info = printable(alert.info);
  const reading = printable(formatReading(alert));
  const mark = info.indexOf(FIX_MARK);
  const common = {
    alert: name,
    resource: RESOURCES.find((resource) => resource === component) ?? ('other' as const),
    light: lightOfAlert(status),
  };
  const trouble = mark < 0 ? name : info.slice(0, mark);
  if (recovering) return { ...common, text: `Recovering from: ${trouble} (now ${reading})`, recovering };
  if (mark < 0) return { ...common, text: `${name} (${reading})${info && `: ${info}`}` };
  return { ...common, text: `${trouble} (${reading})`, advice: info.slice(mark + FIX_MARK.length) };
}
