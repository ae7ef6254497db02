// What moving a named bar does, and what stands in its way.
import { shortAlertName } from '../core/alert.ts';
import { firstFew } from '../core/lists.ts';
import { variablesRead } from './parser/fill-bars.ts';
import { fileOf, type RuleSet } from './parser/layers.ts';
import type { NamedBar } from './parser/named-bar.ts';
import { isFeeder, type Rule } from './parser/rule.ts';

export const THRESHOLD_COMMAND = 'mac-pressure threshold';

const MOVED_SHOWN = 8;

/** Such as `ram.yellow = 90, ram.red = 97`. Empty when none is moved. */
export const movedBars = (bars: RuleSet['bars']): string =>
  firstFew(
    [...bars.values()].flatMap(({ name, value, movedAt }) => (movedAt ? `${name} = ${value}` : [])),
    MOVED_SHOWN,
  );

export const readersOf = ({ name }: NamedBar, { rules }: RuleSet): Rule[] =>
  rules.filter((rule) => rule.bars?.includes(name));

/** The bars that an alert reads, itself or through its feeders. Those that are named after it come first. */
export function barsOfAlert(alert: string, { rules, bars }: RuleSet): NamedBar[] {
  const involved = new Set(rules.filter(({ name }) => shortAlertName(name) === shortAlertName(alert)));
  for (const reader of involved) {
    const names = variablesRead(reader);
    for (const rule of rules) if (isFeeder(rule) && names.includes(rule.name)) involved.add(rule);
  }
  const isOwn = ({ name }: NamedBar): number => Number(name.startsWith(`${shortAlertName(alert)}.`));
  const read = [...bars.values()].filter(({ name }) => [...involved].some((rule) => rule.bars?.includes(name)));
  return read.sort((a, b) => isOwn(b) - isOwn(a));
}

export interface Bypass {
  /** No rule in force reads the bar. Otherwise some still do. */
  isTotal: boolean;
  cause: string;
  mend: string;
}

/** Set when the user's rules have taken the place of ones that read the bar, or when none ever did. */
export function bypassOf(bar: NamedBar, set: RuleSet): Bypass | undefined {
  const readers = readersOf(bar, set);
  const lost = set.replaced.filter(
    ({ rule }) => variablesRead(rule).includes(bar.name) && !readers.some(({ name }) => name === rule.name),
  );
  const isTotal = readers.length === 0;
  const [first] = lost;
  if (!first) return isTotal ? { isTotal, cause: 'no rule reads it', mend: `write $${bar.name} in a rule` } : undefined;
  const file = fileOf(first.by);
  const cause = `${file} replaces the shipped rule that reads it`;
  const mend = "remove your copy of that rule, or write the bar's name after a $ in place of its number there";
  return { isTotal, cause: isTotal ? cause : `${cause}, ${shortAlertName(first.rule.name)}`, mend };
}

/** The yellow and the red bar of a pair such as `ram.yellow` and `ram.red`, if the yellow one has got beyond the red. */
export function crossedPair(bar: NamedBar, { bars }: RuleSet): { yellow: NamedBar; red: NamedBar } | undefined {
  const twin = (colour: string) => bars.get(bar.name.replace(/(?<=[._])(yellow|red)(?![a-z])/, colour));
  const [yellow, red] = [twin('yellow'), twin('red')];
  const isCrossed = yellow && red && (red.default - yellow.default) * (red.value - yellow.value) < 0;
  return isCrossed ? { yellow, red } : undefined;
}

/** Each a fault with its mend, for a bar that does less than its value suggests. */
export function cautionsOn(bar: NamedBar, set: RuleSet): { fault: string; mend: string }[] {
  const bypass = bypassOf(bar, set);
  const effect = bypass?.isTotal ? 'has no effect' : 'has only part of its effect';
  const cautions = bypass ? [{ fault: `${bar.name} ${effect}: ${bypass.cause}`, mend: bypass.mend }] : [];
  const { yellow, red } = crossedPair(bar, set) ?? {};
  if (!yellow || !red) return cautions;
  const fault = `${yellow.name} (${yellow.value}) is beyond ${red.name} (${red.value}), so RED comes with no YELLOW first`;
  return [...cautions, { fault, mend: `move one of them with ${THRESHOLD_COMMAND}` }];
}
