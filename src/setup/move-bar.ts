// Moves a bar in the user's health.d. Only its value is touched: all else that the user wrote stays, byte for byte.
import { join } from 'node:path';
import { mendText } from '../core/alert.ts';
import { refusal, usageError } from '../core/errors.ts';
import { SECOND_MS } from '../core/units.ts';
import { bypassOf, crossedPair, THRESHOLD_COMMAND } from '../rules/bar-effect.ts';
import { barNamed, fileOf, parseLayers, type RuleSet } from '../rules/parser/layers.ts';
import { loadRuleSet, readLayer, shippedLayer } from '../rules/parser/load.ts';
import type { NamedBar } from '../rules/parser/named-bar.ts';
import type { Home } from '../store/home.ts';
import { LockBusyError, withLock } from '../store/lock.ts';
import { assertWritable, readUserText, replaceUserText } from './user-files.ts';

const BARS_FILE = 'bars.conf';
const LOCK_WAIT_MS = 30 * SECOND_MS;

/** A line that moves a bar: its indent, `NAME = `, the space before its comment, and the rest with the line's end. */
const MOVE_PARTS = /^(\s*)([^=:]*[=:][ \t]*)[^#\r\n]*?([ \t]*)((?:#.*)?[\r\n]*)$/;

function edited(text: string, { name, movedAt }: NamedBar, value: number | undefined): string {
  if (!movedAt) {
    // Not `lineEndOf`: that is for JSON and YAML, whose lines are spliced at LF, never at a lone CR.
    const lineEnd = /\r\n?|\n/.exec(text)?.[0] ?? '\n';
    return `${text}${/(^\uFEFF?|[\r\n])$/.test(text) ? '' : lineEnd}${name} = ${value}${lineEnd}`;
  }
  const lines = text.split(/(?<=\n|\r(?!\n))/);
  const index = Number(/\d+$/.exec(movedAt)) - 1;
  const [, indent = '', start, gap, rest = ''] = MOVE_PARTS.exec(lines[index] ?? '') ?? [];
  if (value !== undefined) lines[index] = `${indent}${start}${value}${gap}${rest}`;
  else lines[index] = rest.startsWith('#') ? indent + rest : indent.replace(/[^\uFEFF]/g, '');
  return lines.join('');
}

/** A red bar may pass its yellow, since it works there. A yellow one would do nothing. */
function assertUseful(bar: NamedBar, set: RuleSet): void {
  const bypass = bypassOf(bar, set);
  if (bypass?.isTotal) {
    throw refusal(`${bar.name} would have no effect: ${bypass.cause}. Nothing was changed. ${mendText(bypass.mend)}`);
  }
  const { yellow, red } = crossedPair(bar, set) ?? {};
  if (yellow !== bar || !red) return;
  throw usageError(
    `${bar.name} cannot be ${bar.value} while ${red.name} is ${red.value}: RED would come first. Move ${red.name} ` +
      `first, or have no YELLOW before RED with: ${THRESHOLD_COMMAND} ${bar.name} ${red.value}`,
  );
}

/** Without a value the bar goes back to its default. Returns the rules as they now are. */
export function moveBar(home: Home, name: string, value: number | undefined): Promise<RuleSet> {
  return withLock(home.barsLock, LOCK_WAIT_MS, () => {
    const present = loadRuleSet(home.rules);
    const bar = barNamed(name, present.bars);
    if (value === undefined && !bar.movedAt) return present;
    const path = bar.movedAt ? fileOf(bar.movedAt) : join(home.rules, BARS_FILE);
    const before = readUserText(path);
    const after = edited(before ?? '', bar, value);
    const set = parseLayers([shippedLayer(), { ...readLayer(home.rules), [path]: after }]);
    if (value !== undefined) assertUseful(barNamed(name, set.bars), set);
    assertWritable(path);
    replaceUserText(path, before, after);
    return set;
  }).catch((error) => {
    throw error instanceof LockBusyError ? refusal(`${error.message}. Nothing was changed; try again.`) : error;
  });
}
