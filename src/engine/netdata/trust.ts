import type { Alert, EngineReport } from '../../model/alert.ts';
import { SECOND_MS } from '../../model/units.ts';
import type { BoundRule } from '../rules/rule.ts';
import { type Answer, alertsIn, doubtAnswer } from './answer.ts';

/** How long the last good answer stands in for one that is late or incomplete. */
export const TRUST_MS = 12_000;
/** For this long after a start or a reload, an incomplete answer is no news. */
export const WARM_UP_MS = 10_000;
const STARTING = 'Netdata is starting';

const isRaised = (alert?: Alert): boolean => alert?.status === 'WARNING' || alert?.status === 'CRITICAL';

/** Equal for two lists that would give the same light. */
export const raisedIn = (alerts: Alert[]): string =>
  alerts
    .filter(isRaised)
    .map(({ chart, name, status }) => `${chart}.${name}=${status}`)
    .join();

/**
 * Decides which of Netdata's answers may become the light. Each `forecast` is what the built-in engine makes of the
 * same samples and rules, in the same order; it is empty for a Netdata that we do not feed.
 */
export class Trust {
  private expected: BoundRule[] = [];
  private good?: { alerts: Alert[]; at: number };
  private doubt?: string = STARTING;
  private expectedAt = 0;
  /** The places of the alerts that were raised when Netdata last forgot them. Unset until its first good answer. */
  private carried?: number[];

  /** After a start or a reload, when Netdata has forgotten every status. */
  expect(expected: BoundRule[], now = Date.now()): void {
    this.expected = expected;
    this.expectedAt = now;
    this.carried = undefined;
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
    // Forgetting must not pass for the end of the trouble: an alert is carried until it clears, or Netdata agrees.
    const alerts = alertsIn(answer, this.expected);
    this.carried = (this.carried ?? [...forecast.keys()]).filter(
      (index) => isRaised(forecast[index]) && forecast[index]?.status !== alerts[index]?.status,
    );
    for (const index of this.carried) alerts[index] = forecast[index] as Alert;
    this.doubt = undefined;
    this.good = { alerts, at: now };
  }

  /** A silence is borne for a while, unless it may be hiding a change. */
  miss(cause: string, forecast: Alert[]): void {
    this.question(cause, forecast.length === 0 || raisedIn(forecast) === raisedIn(this.good?.alerts ?? []));
  }

  question(cause: string, mayPass: boolean): void {
    this.doubt = cause;
    if (!mayPass) this.good = undefined;
  }

  report(mend: string, now: number): EngineReport {
    if (this.good && Math.abs(now - this.good.at) <= TRUST_MS) return { engine: 'netdata', alerts: this.good.alerts };
    return { engine: 'netdata', alerts: [], fault: { cause: this.doubt ?? "Netdata's last answer is old", mend } };
  }
}
