// Words each raised alert as a reason for the light.
import { type Alert, isRaised } from '../core/alert.ts';
import type { Sample } from '../core/chart.ts';
import { bearsOnHeavyWork } from '../core/heavy-work.ts';
import { printable } from '../core/safe-text.ts';
import { formatValue, SECOND_MS } from '../core/units.ts';
import { LIGHT_SEVERITY, lightOfAlert, RESOURCES, type Reason, type Silences } from '../core/verdict.ts';
import { isSnoozed } from './snooze.ts';

/** Splits a rule's `info` into what is wrong and what to do. */
const FIX_MARK = '. Fix: ';

export interface RaisedAlert {
  alert: Alert;
  reason: Reason;
}

/** The worst first; among equals, those that still have a cause, and then by how soon the resource hurts. */
export function raisedAlerts(
  alerts: Alert[],
  snoozed: Silences['snoozed'],
  at = 0,
  subjects: Sample['subjects'] = {},
): RaisedAlert[] {
  const raised = alerts
    .filter((alert) => isRaised(alert) && !isSnoozed(alert, snoozed))
    .map((alert) => ({ alert, reason: reasonFor(alert, at, subjects[alert.chart]) }))
    .sort((a, b) => rank(a.reason) - rank(b.reason) || a.alert.name.localeCompare(b.alert.name));
  // A resource is not recovering while another alert says that it is running short.
  const short = raised.map(({ reason }) => reason).filter((reason) => !reason.recovering && bearsOnHeavyWork(reason));
  return raised.filter(
    ({ reason }) => !reason.recovering || !short.some(({ resource }) => resource === reason.resource),
  );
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
  return -1000 * LIGHT_SEVERITY[light] + (recovering ? 100 : 0) + URGENCY[resource];
}

function formatReading({ value, units }: Alert): string {
  if (value === null) return 'not measured';
  const { figure, rest } = formatValue(value, units);
  return figure + rest;
}

function reasonFor(alert: Alert, at: number, subject?: string): Reason {
  const { name, status, component, recovery } = alert;
  const info = printable(alert.info);
  const reading = printable(formatReading(alert)) + (subject && component === 'disk' ? ` on ${subject}` : '');
  const mark = info.indexOf(FIX_MARK);
  const common = {
    alert: name,
    resource: RESOURCES.find((resource) => resource === component) ?? ('other' as const),
    light: lightOfAlert(status),
  };
  const trouble = mark < 0 ? name : info.slice(0, mark);
  if (recovery) {
    const clearsAt = recovery.secondsLeft > 0 ? at + recovery.secondsLeft * SECOND_MS : undefined;
    return { ...common, text: `Recovering from: ${trouble} (now ${reading})`, recovering: true, clearsAt };
  }
  if (mark < 0) return { ...common, text: `${name} (${reading})${info && `: ${info}`}` };
  return { ...common, text: `${trouble} (${reading})`, advice: info.slice(mark + FIX_MARK.length) };
}
