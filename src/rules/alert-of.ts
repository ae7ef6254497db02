import type { Alert, AlertStatus } from '../core/alert.ts';
import { type BoundRule, isFeeder } from './parser/rule.ts';

/** The wording always comes from our reading of the rule, so it is the same on both engines. */
export function alertOf({ rule, chart }: BoundRule, status: AlertStatus, value: number | null): Alert {
  return {
    name: rule.name,
    chart: chart.id,
    status,
    value: Number.isFinite(value) ? value : null,
    units: rule.text.units ?? chart.units,
    info: rule.text.info ?? '',
    component: rule.text.component?.toLowerCase() ?? '',
    isFeeder: isFeeder(rule),
  };
}
