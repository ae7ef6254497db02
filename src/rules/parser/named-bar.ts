// A named bar: the line that declares it, and its value as a person types it.
import { CHART_PREFIX } from '../../core/chart.ts';
import { parseDuration, parseSize } from '../../core/units.ts';
import type { Line } from './lines.ts';
import { quoted, RuleProblem } from './problem.ts';

export interface NamedBar {
  /** Such as `ram.yellow`, which a rule reads as `$ram.yellow`. */
  name: string;
  value: number;
  default: number;
  units: string;
  least: number;
  most: number;
  meaning: string;
  /** `file:line` of its declaration, and of the line that moves it. */
  place: string;
  movedAt?: string;
}

const FORM = '#bar NAME.NAME = VALUE | UNITS | LEAST..MOST | MEANING';
const NUMBER = String.raw`(\d+(?:\.\d+)?)`;
const DECLARATION = new RegExp(
  String.raw`^([\w.]{1,100}) ?= ?${NUMBER} ?\| ?([^|]+?) ?\| ?${NUMBER} ?\.\. ?${NUMBER} ?\| ?(.+)$`,
);

export function parseDeclaration({ value: text, place }: Line): NamedBar {
  const [, word, value, units = '', least, most, meaning = ''] = DECLARATION.exec(text) ?? [];
  if (!word) throw new RuleProblem(`cannot read the bar; write ${FORM}`);
  const name = word.toLowerCase();
  if (name.startsWith(CHART_PREFIX)) throw new RuleProblem(`$${name} would be a chart's; give the bar another name`);
  const figures = { value: Number(value), default: Number(value), least: Number(least), most: Number(most) };
  return { name, ...figures, units, meaning, place };
}

export const rangeOf = ({ least, most, units }: NamedBar): string => `from ${least} to ${most} (${units})`;

/** Such as `2GiB` for a bar in MiB, or `10m` for one in seconds. NaN when the text is in no unit that fits. */
function inUnits(text: string, units: string): number {
  const [unit = ''] = units.toLowerCase().split(' ');
  const [, figure, suffix] = /^(-?\d*\.?\d+) ?(.*)$/.exec(text) ?? [];
  if (['', unit, units.toLowerCase()].includes(suffix ?? '')) return Number(figure);
  const perSecond = /\/s$/;
  const bytes = perSecond.test(text) && !perSecond.test(unit) ? undefined : parseSize(text.replace(perSecond, ''));
  if (/^[kmgt]ib\b/.test(unit)) return (bytes ?? Number.NaN) / (parseSize(`1${unit.slice(0, 3)}`) ?? Number.NaN);
  const unitMs = parseDuration(`1${unit}`);
  return (parseDuration(text) ?? Number.NaN) / (unitMs ?? Number.NaN);
}

/** Takes `90`, `90%`, `90,5` and `"90"`, and a size or a time in other units than the bar's. */
export function parseBarValue(typed: string, bar: NamedBar): number {
  const text = typed
    .normalize('NFKC')
    .trim()
    .toLowerCase()
    .replace(/^["'“‘](.*)["'”’]$/, '$1');
  // A comma may part thousands, and so may the point of `300.000`.
  const grouped = /^([1-9]\d{0,2})(?:,|\.(?=\d\d0))(\d{3})(?!\d)/.exec(text);
  if (grouped) {
    const [, whole, rest] = grouped;
    throw new RuleProblem(
      `${quoted(typed)} can be read in two ways; write ${whole}${rest} or ${Number(`${whole}.${rest}`)}`,
    );
  }
  const value = Number(inUnits(text.replace(',', '.'), bar.units).toPrecision(9));
  if (value >= bar.least && value <= bar.most) return value;
  const fault = Number.isNaN(value) ? 'is not a number in its units' : 'is out of range';
  throw new RuleProblem(`${quoted(typed)} ${fault}; ${bar.name} goes ${rangeOf(bar)}`);
}
