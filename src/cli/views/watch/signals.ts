// Joins the monitor's alerts with their rules, into the rows of the signal panel.
import { isRaised, keyOfAlert, shortAlertName } from '../../../core/alert.ts';
import { groupBy, largest } from '../../../core/lists.ts';
import { printable } from '../../../core/safe-text.ts';
import { lightOfAlert, type Verdict } from '../../../core/verdict.ts';
import { type Bar, barsOf, isFloor, type ValueNow } from '../../../rules/bars.ts';
import { componentOf, dimensionNamed, type Rule } from '../../../rules/parser/rule.ts';
import { existsOn } from '../../../signals/charts.ts';
import type { Series, Status, StatusAlert } from '../../../store/light/status.ts';
import { isSnoozed } from '../../../verdict/snooze.ts';

/** One alert as the view shows it. */
export interface Signal {
  name: string;
  state: 'clear' | 'YELLOW' | 'RED' | 'snoozed' | 'unmeasured';
  values: Series;
  units: string;
  subject?: string;
  /** The bars that raise it, YELLOW's first. */
  bars: Bar[];
}

/** By the alert's key: the bars that have been worked out already. */
export type SolvedBars = Map<string, Bar[]>;

const lastOf = (values: Series): number | null => values.at(-1) ?? null;

/** A rule that only looks back over one dimension lags by its window, so the dimension itself is shown. */
function seriesOf(alert: StatusAlert, rule: Rule | undefined, { charts }: Status): Series {
  const [dimension, ...others] = rule?.lookup?.dimensions ?? [];
  const isPlain = dimension && others.length === 0 && !rule?.calc && rule?.lookup?.method !== 'sum';
  return (isPlain && charts[alert.chart]?.[dimension]) || alert.values;
}

const readingsFor =
  (alert: StatusAlert, { charts }: Status): ValueNow =>
  (variable) => {
    const { chart, dimension } = dimensionNamed(variable, alert.chart);
    return charts[chart]?.[dimension]?.at(-1) ?? undefined;
  };

function stateOf({ name, status }: StatusAlert, values: Series, { silenced }: Verdict): Signal['state'] {
  if (isSnoozed({ name, status }, silenced?.snoozed ?? [])) return 'snoozed';
  if (isRaised({ status })) return lightOfAlert(status);
  return lastOf(values) === null ? 'unmeasured' : 'clear';
}

const SEVERITY: Record<Signal['state'], number> = { unmeasured: 0, clear: 1, snoozed: 2, YELLOW: 3, RED: 4 };

/** Higher for a signal that more deserves a row: by its state, and then by how near it is to its bar. */
export function weightOf({ state, values, bars: [bar] }: Signal): number {
  const value = lastOf(values);
  const nearness = bar && value !== null ? (isFloor(bar) ? bar.value / value : value / bar.value) : 0;
  return SEVERITY[state] + Math.min(0.99, Math.max(0, nearness || 0) / 2);
}

/**
 * Memory first, since it hurts soonest, and then in the order of the rules. An alert that stands on several charts is
 * shown at its worst.
 */
export function signalsOf(status: Status, rules: Rule[], verdict: Verdict, solved: SolvedBars = new Map()): Signal[] {
  const isMemory = (rule: Rule): number => Number(componentOf(rule) === 'memory');
  const ours = rules.filter((rule) => existsOn(rule, status.os)).sort((a, b) => isMemory(b) - isMemory(a));
  const places = new Map(ours.map(({ name }, place) => [name, place]));
  const placeOf = ({ name }: StatusAlert): number => places.get(name) ?? -1;
  const signals = status.alerts
    .toSorted((a, b) => placeOf(a) - placeOf(b))
    .map((alert): Signal => {
      const rule = ours[placeOf(alert)];
      const values = seriesOf(alert, rule, status);
      const bars = solved.get(keyOfAlert(alert)) ?? (rule ? barsOf(rule, readingsFor(alert, status)) : []);
      solved.set(keyOfAlert(alert), bars);
      return {
        name: printable(shortAlertName(alert.name)),
        state: stateOf(alert, values, verdict),
        values,
        units: printable(alert.units),
        subject: alert.subject && printable(alert.subject),
        bars,
      };
    });
  return [...groupBy(signals, ({ name }) => name).values()].flatMap((like) => largest(like, weightOf) ?? []);
}
