import type { Command } from 'commander';
import { shortAlertName } from '../../core/alert.ts';
import { messageOf, tryLook, usageError } from '../../core/errors.ts';
import { eitherOf } from '../../core/lists.ts';
import { printable } from '../../core/safe-text.ts';
import { sameWord } from '../../core/spelling.ts';
import type { Verdict } from '../../core/verdict.ts';
import { changeHome } from '../../monitor/change-home.ts';
import { barsOfAlert, THRESHOLD_COMMAND } from '../../rules/bar-effect.ts';
import { stampOf } from '../../rules/parser/format.ts';
import { barNamed, type RuleSet } from '../../rules/parser/layers.ts';
import { loadOverShipped, loadRuleSet } from '../../rules/parser/load.ts';
import { type NamedBar, parseBarValue } from '../../rules/parser/named-bar.ts';
import { RuleProblem } from '../../rules/parser/problem.ts';
import { refreshDropInRules } from '../../setup/drop-in.ts';
import { moveBar } from '../../setup/move-bar.ts';
import { findHome, type Home } from '../../store/home.ts';
import { readVerdict } from '../../store/light/read-verdict.ts';
import { barJson, barLines, barTable, cautionLines, figureOf } from '../views/threshold.ts';

interface Options {
  json?: boolean;
  undo?: boolean;
}

function asUsage<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof RuleProblem ? usageError(messageOf(error)) : error;
  }
}

/** The bar of this name, or those of the alert or family of this name. */
function barsNamed(typed: string, set: RuleSet): NamedBar[] {
  const word = shortAlertName(typed.toLowerCase().replace(/^\$/, ''));
  const named = [...set.bars.values()].filter(({ name }) => name.startsWith(`${word}.`));
  const family = [...new Set([...named, ...barsOfAlert(word, set)])];
  return family.length > 0 ? family : [asUsage(() => barNamed(sameWord(word, [...set.bars.keys()]) ?? word, set.bars))];
}

const jsonOf = (bars: NamedBar[], set: RuleSet): string =>
  JSON.stringify({ v: 1, bars: bars.map((bar) => barJson(bar, set)) });

const printLines = (lines: string[], print = console.log): void =>
  print(lines.map((line) => printable(line, 2000)).join('\n'));

async function move(home: Home, before: NamedBar, set: RuleSet, value: number | undefined, json?: boolean) {
  const { name } = before;
  let now = set;
  const oldStamp = stampOf(set.rules);
  let stamp = '';
  // Another command may have moved a second bar meanwhile, and then the files give the stamp.
  const isOfFiles = (seen?: string): boolean =>
    seen !== oldStamp && seen === stampOf(tryLook(() => loadOverShipped(home.rules)) ?? []);
  const isTakenUp = ({ off, rulesStamp }: Verdict): boolean => off || rulesStamp === stamp || isOfFiles(rulesStamp);
  const change = async (): Promise<void> => {
    now = await moveBar(home, name, value);
    stamp = stampOf(now.rules);
  };
  const hasMonitor = await changeHome(home, change, isTakenUp);
  const bar = barNamed(name, now.bars);
  const isLate = hasMonitor && !isTakenUp(readVerdict(home.verdict));
  const notes = [
    ...(isLate ? ['The monitor has not taken it up, and may be of an older release: restart it.'] : []),
    ...refreshDropInRules(home),
  ];
  if (json) {
    console.log(jsonOf([bar], now));
    if (notes.length > 0) printLines(notes, console.error);
    return;
  }
  const was = bar.value === before.value ? '' : `, and was ${before.value}`;
  const undo = bar.movedAt
    ? `Back to the default of ${bar.default}: ${THRESHOLD_COMMAND} ${name} --undo`
    : 'That is its default.';
  printLines([
    `${name} is ${figureOf(bar, bar.value)}${was}: ${bar.meaning}`,
    undo,
    ...cautionLines(bar, now),
    ...notes,
  ]);
}

async function threshold(first: string | undefined, rest: string[], { json, undo }: Options): Promise<void> {
  const home = findHome();
  const set = loadRuleSet(home.rules);
  // As in the file, so `ram.yellow=90` and `ram.yellow = 90 %` do too.
  const [, name = '', equals, typed = ''] = /^([^\s=]*)\s*(=?)\s*(.*)$/s.exec([first, ...rest].join(' ')) ?? [];
  const bars = first === undefined ? [...set.bars.values()] : barsNamed(name, set);
  const [bar] = bars;
  if (undo && typed) throw usageError('--undo takes no value.');
  if (!undo && !equals && rest.length + typed.length === 0) {
    if (json) console.log(jsonOf(bars, set));
    else printLines(bar && bars.length === 1 ? barLines(bar, set) : await barTable(bars, set));
  } else if (bar && bars.length === 1) {
    const value = undo || /^default$/i.test(typed) ? undefined : asUsage(() => parseBarValue(typed, bar));
    await move(home, bar, set, value, json);
  } else {
    throw usageError(
      `name one bar: ${name ? eitherOf(bars.map((each) => each.name)) : `${THRESHOLD_COMMAND} lists them`}`,
    );
  }
}

export function define(command: Command): void {
  command
    .argument('[name]', 'a bar, such as ram.yellow, or an alert, for its bars; without it, all are listed')
    .argument('[value...]', 'such as 90, 90%, 2GiB or 10m; without it, the bar is shown')
    .option('--undo', 'put the bar back to its default')
    .option('--json', 'print the bars as JSON')
    .action(threshold);
}
