// What in a verdict the person may need to hear of, and how long each thing must last first.
import { traitsOf } from '../core/fix.ts';
import { firstOfEach } from '../core/lists.ts';
import { MINUTE_MS, SECOND_MS } from '../core/units.ts';
import { type Culprit, hasLivingOwner, type Reason, type Verdict } from '../core/verdict.ts';

/** The scan that finds the culprit can come a tick or two after the alert. */
const RED_CULPRIT_WAIT_MS = 5 * SECOND_MS;
const YELLOW_CULPRIT_WAIT_MS = 15 * SECOND_MS;
/** Agents get this long to make a fix before the person is told. */
const AGENTS_TURN_MS = 15 * MINUTE_MS;
/** Long enough for a passing fault to end. */
const UNKNOWN_WAIT_MS = MINUTE_MS;
const NEVER = Number.POSITIVE_INFINITY;

/** One resource at its worst light, or the monitor's own fault. */
export interface Trouble {
  key: string;
  /** How long it must last before the person is told. */
  waitMs: number;
  reason?: Reason;
  culprit?: Culprit;
}

function yellowWaitMs(reason: Reason, culprit: Culprit | undefined): number {
  if (reason.recovering) return NEVER;
  if (!culprit) return YELLOW_CULPRIT_WAIT_MS;
  const { notifies } = traitsOf(culprit.fix);
  if (notifies === 'never') return NEVER;
  return notifies === 'after-agents' || (notifies === 'after-owner' && hasLivingOwner(culprit)) ? AGENTS_TURN_MS : 0;
}

export const troubleKey = (resource: Reason['resource'], light: Reason['light']): string => `${resource} ${light}`;

/** The worst first, as the verdict's reasons are. */
export function troublesOf(verdict: Verdict): Trouble[] {
  if (verdict.light === 'UNKNOWN') return verdict.off ? [] : [{ key: 'UNKNOWN', waitMs: UNKNOWN_WAIT_MS }];
  return firstOfEach(verdict.reasons, ({ resource }) => resource).map((reason) => {
    const culprit = verdict.culprits.find(({ resource }) => resource === reason.resource);
    const redWaitMs = culprit ? 0 : RED_CULPRIT_WAIT_MS;
    const waitMs = reason.light === 'RED' ? redWaitMs : yellowWaitMs(reason, culprit);
    return { key: troubleKey(reason.resource, reason.light), waitMs, reason, culprit };
  });
}
