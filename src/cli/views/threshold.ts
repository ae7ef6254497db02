import { faultText, shortAlertName } from '../../core/alert.ts';
import { groupBy } from '../../core/lists.ts';
import { bypassOf, cautionsOn, readersOf, THRESHOLD_COMMAND } from '../../rules/bar-effect.ts';
import type { RuleSet } from '../../rules/parser/layers.ts';
import { type NamedBar, rangeOf } from '../../rules/parser/named-bar.ts';
import { OS_NAMES } from '../../rules/parser/rule.ts';
import { tableLines } from './table.ts';

/** The one system on which its rules run, if they do not run on both. */
function systemOf(bar: NamedBar, set: RuleSet): string | undefined {
  const [os, ...others] = new Set(readersOf(bar, set).map((rule) => rule.os));
  return os && others.length === 0 ? OS_NAMES[os] : undefined;
}

export const barJson = (bar: NamedBar, set: RuleSet) => ({
  ...bar,
  os: systemOf(bar, set),
  rules: readersOf(bar, set).map(({ name }) => name),
  cautions: cautionsOn(bar, set).map(({ fault }) => fault),
});

export const figureOf = ({ units }: NamedBar, value: number): string =>
  `${value}${units.startsWith('%') ? '' : ' '}${units}`;

function meaningOf(bar: NamedBar, set: RuleSet): string {
  const system = systemOf(bar, set);
  return system ? `${bar.meaning} (${system} only)` : bar.meaning;
}

export const cautionLines = (bar: NamedBar, set: RuleSet): string[] =>
  cautionsOn(bar, set).map(({ fault, mend }) => faultText({ cause: fault, mend }));

export function barLines(bar: NamedBar, set: RuleSet): string[] {
  const readers = readersOf(bar, set).map(({ name }) => shortAlertName(name));
  return [
    `${bar.name} is ${figureOf(bar, bar.value)}: ${meaningOf(bar, set)}`,
    ...(bar.movedAt ? [`Moved at ${bar.movedAt}. The default is ${bar.default}.`] : []),
    `It goes ${rangeOf(bar)}. ${readers.length > 0 ? `Read by ${readers.join(', ')}; see` : 'See'} ${bar.place}`,
    ...cautionLines(bar, set),
  ];
}

export async function barTable(bars: NamedBar[], set: RuleSet): Promise<string[]> {
  const isIdle = (bar: NamedBar): boolean => Boolean(bypassOf(bar, set)?.isTotal);
  const rows = bars.map((bar) => [
    bar.name,
    String(bar.value),
    bar.units,
    [isIdle(bar) && '[no effect]', bar.movedAt && `[default ${bar.default}]`, meaningOf(bar, set)]
      .filter(Boolean)
      .join(' '),
  ]);
  // A copied file idles all its bars, and is named once.
  const idlers = groupBy(
    bars.flatMap((bar) => (isIdle(bar) && bypassOf(bar, set)) || []),
    ({ cause }) => cause,
  );
  return [
    ...(await tableLines([['BAR', 'VALUE', 'UNITS', 'MEANING'], ...rows], [1])),
    '',
    ...[...idlers].map(([cause, [first]]) => `[no effect]: ${faultText({ cause, mend: first?.mend ?? '' })}`),
    ...new Set(bars.filter((bar) => !isIdle(bar)).flatMap((bar) => cautionLines(bar, set))),
    `Move one, and the bar at which it clears: ${THRESHOLD_COMMAND} NAME VALUE`,
  ];
}
