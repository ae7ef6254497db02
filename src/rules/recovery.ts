// Whether a raised alert only waits to clear. Each engine answers from its own values, since only the one that holds
// an alert knows why it does.
import { ALERT_PREFIX, type Alert, isRaised } from '../core/alert.ts';
import type { BoundRule } from './parser/rule.ts';

/** What an engine says of one rule on one chart. */
interface Evaluated {
  bound: BoundRule;
  report(): Alert;
  /** Whether `warn` would hold if the alert were clear. Netdata cannot be asked. */
  raisesAfresh?(): boolean;
}

/** A feeder follows the shipped yellow bar, and so misses a red bar that was moved below it, or a copied rule's own. */
function isOverBar(one: Evaluated): boolean {
  const { rule } = one.bound;
  // No shipped alert holds its RED, and a lookup's window stays high after its cause has ended.
  if (one.report().status === 'CRITICAL') return rule.name.startsWith(ALERT_PREFIX);
  return !rule.lookup && !!one.raisesAfresh?.();
}

/** The feeder `<alert>_calm_since` is above 0 once the cause has ended, and `<alert>_hold_left` counts down from then. */
export function reportWithRecovery(all: Evaluated[]): Alert[] {
  return all.map((one) => {
    const alert = one.report();
    if (!isRaised(alert)) return alert;
    const fed = (ending: string): number => {
      const name = `${alert.name}_${ending}`;
      const feeder = all.find(({ bound: { rule, chart } }) => rule.name === name && chart.id === alert.chart);
      return feeder && !feeder.bound.rule.isStray ? (feeder.report().value ?? 0) : 0;
    };
    if (fed('calm_since') <= 0 || isOverBar(one)) return alert;
    return { ...alert, recovery: { secondsLeft: Math.max(0, fed('hold_left')) } };
  });
}
