// An alert outlasts its cause, since it averages and is evaluated only now and then. What is largest by then did not
// cause it, so it is not blamed, and that no culprit is left is no news.
import { MINUTE_MS } from '../core/units.ts';

/** The longest that an alert outlasts its cause, unless its rule holds it and says that it is recovering. */
export const ALERT_LAG_MS = MINUTE_MS;

/** The share of a trouble that goes with its cause. Most of a machine's memory is in use at the best of times. */
const GONE_SHARE = { cpu: 0.5, docker: 0.5, memory: 0.1 };

/** Whether the cause has gone, by how much is in use now and how much was when the alert saw it. */
export const hasEased = (resource: keyof typeof GONE_SHARE, now: number, before: number): boolean =>
  before - now > GONE_SHARE[resource] * before;
