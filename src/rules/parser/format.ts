// Writes rules out again, for Netdata.
import { shortHash } from '../../core/hash.ts';
import type { Os } from '../../core/kinds.ts';
import { CHARTS } from '../../signals/charts.ts';
import { formatExpression } from './expression.ts';
import { EXPRESSION_KEYS, type Lookup, OS_NAMES, type Rule } from './rule.ts';

/** Netdata's own `os` is the machine's, so ours has a label that can follow a trace from another system. */
export const osLabel = (os: Os): string => `mac_pressure_os = ${OS_NAMES[os]}`;

export type Scope = 'host labels' | 'os';

function formatLookup({ method, windowSeconds, offsetSeconds, dimensions }: Lookup): string {
  const offset = offsetSeconds > 0 ? ` at -${offsetSeconds}s` : '';
  return `${method} -${windowSeconds}s${offset} unaligned of ${dimensions.join(',')}`;
}

/** Netdata 1 copies text into its JSON unescaped, and a backslash at the end would swallow the next line. */
const plain = (text: string): string => text.replaceAll('\\', '/').replace(/["']/g, '’');

/** A 1.37 parent drops a labelled `alarm` before the child's labels arrive. A `template` waits for its chart. */
function kindOf({ kind, os, on }: Rule, scope: Scope): Rule['kind'] {
  return os && scope === 'host labels' && CHARTS.some(({ context }) => context === on) ? 'template' : kind;
}

/** In the one spelling that each version of Netdata reads as we do. `every` must follow `lookup`, which resets it. */
export function formatRule(rule: Rule, scope: Scope = 'os'): string {
  const lines: [string, string | undefined][] = [
    [kindOf(rule, scope), rule.name],
    ['on', rule.on],
    [scope, rule.os && (scope === 'os' ? OS_NAMES[rule.os] : osLabel(rule.os))],
    ['lookup', rule.lookup && formatLookup(rule.lookup)],
    ['every', `${rule.everySeconds}s`],
    ...EXPRESSION_KEYS.map((key): [string, string | undefined] => [key, rule[key] && formatExpression(rule[key])]),
    ...Object.entries(rule.text).map(([key, text]): [string, string] => [key, plain(text)]),
  ];
  return lines.map(([key, value]) => (value ? `${key}: ${value}\n` : '')).join('');
}

export const formatRules = (rules: Rule[], scope: Scope): string =>
  rules.map((rule) => formatRule(rule, scope)).join('\n');

/** The same for two sets of rules that say the same, wherever they stand. */
export const stampOf = (rules: Rule[]): string => shortHash(formatRules(rules, 'os'));
