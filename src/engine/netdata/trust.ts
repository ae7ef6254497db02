import { type Alert, type EngineReport, raisedIn } from '../../model/alert.ts';
import { SECOND_MS } from '../../model/units.ts';
import type { BoundRule } from '../rules/rule.ts';
import { type Answer, alertsIn, doubtAnswer } from './answer.ts';

/** How long the last good answer stands in for one that is late or incomplete. */
export const TRUST_MS = 12_000;
/** For this long after a start or a reload, an incomplete answer is no news. */
export const WARM_UP_MS = 10_000;
/** How long Netdata may take to raise what the forecast has raised. */
export const CATCH_UP_MS = 10_000;
const STARTING = 'Netdata is starting';

const severity = (alert?: Alert): number => ['WARNING', 'CRITICAL'].indexOf(alert?.status as string);
const isWorse = (alert: Alert | undefined, other: Alert | undefined): boolean => severity(alert) > severity(other);

/**
 * Decides which of Netdata's answers may become the light. Each `forecast` is what the built-in engine makes of the
 * same samples and rules, in the same order; it is empty for a Netdata that we do not feed.
 */
export class Trust {
  private expected: BoundRule[] = [];
  private good?: { alerts: Alert[]; at: number };
  private doubt?: string = STARTING;
  private expectedAt = 0;
  /** From when the forecast stands in for a Netdata that lags behind it. Unset while the two agree. */
  private overruleAt?: number = 0;

  /** After a start or a reload, when Netdata has forgotten every status. */
  expect(expected: BoundRule[], now = Date.now()): void {
    this.expected = expected;
    this.expectedAt = now;
    this.overruleAt = 0;
  }

  /** Whether the last thing heard was a good answer. */
  get isSure(): boolean {
    return !this.doubt;
  }

  hear(answer: Answer, forecast: Alert[], now: number): void {
    const doubt = doubtAnswer(answer, this.expected, now / SECOND_MS);
    if (doubt) {
      const isWarmingUp = doubt.mayPass && Math.abs(now - this.expectedAt) < WARM_UP_MS;
      this.question(isWarmingUp ? STARTING : doubt.cause, doubt.mayPass);
      return;
    }
    this.doubt = undefined;
    this.good = { alerts: this.makeUpForForgetting(alertsIn(answer, this.expected), forecast, now), at: now };
  }

  /** A silence is borne for a while, unless it may be hiding a change. */
  miss(cause: string, forecast: Alert[]): void {
    this.question(cause, forecast.length === 0 || raisedIn(forecast) === raisedIn(this.good?.alerts ?? []));
  }

  question(cause: string, mayPass: boolean): void {
    this.doubt = cause;
    this.overruleAt = 0;
    if (!mayPass) this.good = undefined;
  }

  report(mend: string, now: number): EngineReport {
    if (this.good && Math.abs(now - this.good.at) <= TRUST_MS) return { engine: 'netdata', alerts: this.good.alerts };
    return { engine: 'netdata', alerts: [], fault: { cause: this.doubt ?? "Netdata's last answer is old", mend } };
  }

  /** A restart or a reload costs Netdata its statuses, windows and timers, which must not pass for calm. */
  private makeUpForForgetting(alerts: Alert[], forecast: Alert[], now: number): Alert[] {
    const missed = [...forecast.keys()].filter((index) => isWorse(forecast[index], alerts[index]));
    if (missed.length === 0) this.overruleAt = undefined;
    else if (missed.some((index) => isWorse(this.good?.alerts[index], alerts[index]))) this.overruleAt = 0;
    else this.overruleAt ??= now + CATCH_UP_MS;
    if (this.overruleAt === undefined || now < this.overruleAt) return alerts;
    // The feeders too, since they say whether an alert is only waiting to clear.
    return alerts.map((alert, index) => (isWorse(alert, forecast[index]) ? alert : (forecast[index] ?? alert)));
  }
}
