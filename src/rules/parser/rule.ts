import { type Alert, type AlertStatus, keyOfAlert } from '../../core/alert.ts';
import type { ChartSpec } from '../../core/chart.ts';
import type { Os } from '../../core/kinds.ts';
import { chartsFor, existsOn } from '../../signals/charts.ts';
import type { Expression } from './expression.ts';

export const LOOKUP_METHODS = ['average', 'min', 'max', 'sum'] as const;
type LookupMethod = (typeof LOOKUP_METHODS)[number];

export interface Lookup {
  method: LookupMethod;
  windowSeconds: number;
  /** How long before now the window ends. */
  offsetSeconds: number;
  /** Each is reduced by `method`, and the results are added. */
  dimensions: string[];
}

export const EXPRESSION_KEYS = ['calc', 'warn', 'crit'] as const;
export const TEXT_KEYS = ['units', 'info', 'component', 'class', 'type', 'to', 'delay'] as const;

/** As Netdata names them. */
export const OS_NAMES: Record<Os, string> = { darwin: 'macos', linux: 'linux' };

export interface Rule {
  /** An `alarm` binds to one chart's id, a `template` to every chart of a context. */
  kind: 'alarm' | 'template';
  name: string;
  on: string;
  /** Set when `os` or `host labels` keeps the rule to one system. */
  os?: Os;
  lookup?: Lookup;
  everySeconds: number;
  calc?: Expression;
  warn?: Expression;
  crit?: Expression;
  text: Partial<Record<(typeof TEXT_KEYS)[number], string>>;
  /** The named bars whose values stand in its expressions. */
  bars?: string[];
  /** A feeder whose alert the user has replaced by a rule that does not read it. It says nothing of that rule. */
  isStray?: boolean;
  /** `file:line` of each of its keys, for messages. */
  places: Record<string, string>;
}

/** One rule on one chart. */
export interface BoundRule {
  rule: Rule;
  chart: ChartSpec;
}

export const alertKey = ({ rule, chart }: BoundRule): string => keyOfAlert({ chart: chart.id, name: rule.name });

/** How old its chart must be before a rule is first evaluated. */
export const reachSeconds = ({ lookup }: Pick<Rule, 'lookup'>): number =>
  lookup ? lookup.windowSeconds + lookup.offsetSeconds : 0;

export const isFeeder = (rule: Rule): boolean => !rule.warn && !rule.crit;

export const bindsTo = (rule: Pick<Rule, 'kind' | 'on'>, chart: ChartSpec): boolean =>
  rule.on === (rule.kind === 'alarm' ? chart.id : chart.context);

/** A rule names a dimension of its own chart bare, and any other as `chart.dimension`. */
export function dimensionNamed(variable: string, ownChart: string): { chart: string; dimension: string } {
  const dot = variable.lastIndexOf('.');
  return { chart: dot < 0 ? ownChart : variable.slice(0, dot), dimension: variable.slice(dot + 1) };
}

/** The alerts that a machine of this system has, in the order of the files. */
export function bindRules(rules: Rule[], os: Os): BoundRule[] {
  const charts = chartsFor(os);
  return rules
    .filter((rule) => existsOn(rule, os))
    .flatMap((rule) => charts.filter((chart) => bindsTo(rule, chart)).map((chart) => ({ rule, chart })));
}

export const componentOf = ({ text }: Rule): string => text.component?.toLowerCase() ?? '';

/** The wording always comes from our reading of the rule, so it is the same on both engines. */
export function alertOf({ rule, chart }: BoundRule, status: AlertStatus, value: number | null): Alert {
  return {
    name: rule.name,
    chart: chart.id,
    status,
    value: Number.isFinite(value) ? value : null,
    units: rule.text.units ?? chart.units,
    info: rule.text.info ?? '',
    component: componentOf(rule),
    isFeeder: isFeeder(rule),
  };
}
