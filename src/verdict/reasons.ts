// Words each raised alert as a reason for the light.
import { ALERT_PREFIX, type Alert, type HoldFeeder, isHoldFeederOf, isRaised } from '../core/alert.ts';
import type { Sample } from '../core/chart.ts';
import { bearsOnHeavyWork } from '../core/conduct.ts';
import { printable } from '../core/safe-text.ts';
import { formatValue, SECOND_MS } from '../core/units.ts';
import { lightOfAlert, RESOURCES, type Reason, type Silences } from '../core/verdict.ts';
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
    .map((alert) => ({ alert, reason: reasonFor(alert, recoveryOf(alert, alerts, at), subjects[alert.chart]) }))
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
  return (light === 'RED' ? 0 : 1000) + (recovering ? 100 : 0) + URGENCY[resource];
}

type Recovery = Pick<Reason, 'recovering' | 'clearsAt'>;

/** `undefined` while the cause lasts. */
function recoveryOf(alert: Alert, alerts: Alert[], at: number): Recovery | undefined {
  const fed = (ending: HoldFeeder): number =>
    alerts.find((feeder) => isHoldFeederOf(feeder, alert, ending))?.value ?? 0;
  // No shipped alert holds its RED. Its feeder follows the yellow bar, which the red one may have been moved below.
  const isStillRed = alert.status === 'CRITICAL' && alert.name.startsWith(ALERT_PREFIX);
  if (alert.isOverBar || isStillRed || fed('calm_since') <= 0) return undefined;
  const secondsLeft = fed('hold_left');
  return secondsLeft > 0 ? { recovering: true, clearsAt: at + secondsLeft * SECOND_MS } : { recovering: true };
}

function formatReading({ value, units }: Alert): string {
  if (value === null) return 'not measured';
  const { figure, rest } = formatValue(value, units);
  return figure + rest;
}

function reasonFor(alert: Alert, recovery: Recovery | undefined, subject?: string): Reason {
  const { name, status, component } = alert;
  const info = printable(alert.info);
  const reading = printable(formatReading(alert)) + (subject && component === 'disk' ? ` on ${subject}` : '');
  const mark = info.indexOf(FIX_MARK);
  const common = {
    alert: name,
    resource: RESOURCES.find((resource) => resource === component) ?? ('other' as const),
    light: lightOfAlert(status),
  };
  const trouble = mark < 0 ? name : info.slice(0, mark);
  if (recovery) return { ...common, text: `Recovering from: ${trouble} (now ${reading})`, ...recovery };
  if (mark < 0) return { ...common, text: `${name} (${reading})${info && `: ${info}`}` };
  return { ...common, text: `${trouble} (${reading})`, advice: info.slice(mark + FIX_MARK.length) };
}
