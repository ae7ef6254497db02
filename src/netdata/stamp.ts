// Netdata goes on answering from its old rules until it has reloaded them, and a bar that was raised would not rise.
// So the rules that it is given end in a feeder which is named after them all, and its answer shows which it runs.
import { keyOfAlert } from '../core/alert.ts';
import { formatRules, type Scope, stampOf } from '../rules/parser/format.ts';
import type { Rule } from '../rules/parser/rule.ts';
import { contextOf } from '../signals/charts.ts';

const CHART = contextOf('ram');
const PREFIX = 'mac_pressure_rules_stamp_';
const KEY_START = keyOfAlert({ chart: CHART, name: PREFIX });

export const stampedRules = (rules: Rule[], scope: Scope): string =>
  `${formatRules(rules, scope)}\nalarm: ${PREFIX}${stampOf(rules)}\non: ${CHART}\nevery: 3600s\ncalc: 0\nto: silent\n`;

/** `alarms` is by `CHART.NAME`. */
export const stampIn = (alarms: object): string | undefined =>
  Object.keys(alarms)
    .find((key) => key.startsWith(KEY_START))
    ?.slice(KEY_START.length);
