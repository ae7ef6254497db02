export const KiB = 2 ** 10;
export const MiB = 2 ** 20;
export const GiB = 2 ** 30;

export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** `4GiB`, `4 gb`, `4096MB` and `4g` are one size: as with RAM, every unit is a power of 1024. */
export function parseSize(text: string): number | undefined {
  const match = /^(\d+(?:\.\d+)?)\s*(?:([kmgt])(?:i?b|i)?|b)$/i.exec(text.trim());
  if (!match) return undefined;
  const power = match[2] ? 'kmgt'.indexOf(match[2].toLowerCase()) + 1 : 0;
  return Math.round(Number(match[1]) * KiB ** power);
}

const DURATION_UNITS: [RegExp, number][] = [
  [/^ms$/, 1],
  [/^s(ec(ond)?s?)?$/, SECOND_MS],
  [/^m(in(ute)?s?)?$/, MINUTE_MS],
  [/^h((ou)?rs?)?$/, HOUR_MS],
  [/^d(ays?)?$/, DAY_MS],
];

/** `90s`, `15 min`, `2h` or `1h30m`, in milliseconds. */
export function parseDuration(text: string): number | undefined {
  let rest = text.trim().toLowerCase();
  let totalMs = 0;
  do {
    const [part, amount, unit = ''] = /^(\d+(?:\.\d+)?)\s*([a-z]+)\s*/.exec(rest) ?? [];
    const unitMs = DURATION_UNITS.find(([pattern]) => pattern.test(unit))?.[1];
    if (!part || !unitMs) return undefined;
    totalMs += Number(amount) * unitMs;
    rest = rest.slice(part.length);
  } while (rest);
  return Math.round(totalMs);
}

/** For display: one decimal below 10, and none from there on. */
export const roundFigure = (value: number): number =>
  Math.abs(value) < 10 ? Number(value.toFixed(1)) : Math.round(value);

export function formatBytes(bytes: number): string {
  const size = Math.abs(bytes);
  if (size >= 100 * GiB) return `${Math.round(bytes / GiB)} GiB`;
  if (size >= 1000 * MiB) return `${(bytes / GiB).toFixed(1)} GiB`;
  if (size >= MiB) return `${Math.round(bytes / MiB)} MiB`;
  return `${Math.round(bytes / KiB)} KiB`;
}

/** A negative span, as after the clock was set back, reads as none. */
export function formatDuration(ms: number): string {
  if (ms < 100 * SECOND_MS) return `${Math.round(Math.max(0, ms) / SECOND_MS)} s`;
  if (ms < 100 * MINUTE_MS) return `${Math.round(ms / MINUTE_MS)} min`;
  if (ms < 2 * DAY_MS) return `${Number((ms / HOUR_MS).toFixed(1))} h`;
  return `${Math.round(ms / DAY_MS)} days`;
}

/** Local time of day, without `Intl` or the zone's name, whose first use is slow. */
export function formatClock(at: number): string {
  const date = new Date(at);
  return [date.getHours(), date.getMinutes(), date.getSeconds()].map((n) => String(n).padStart(2, '0')).join(':');
}

/** Such as `Jan 05 09:30`. */
export const formatMoment = (at: number): string =>
  `${new Date(at).toDateString().slice(4, 10)} ${formatClock(at).slice(0, 5)}`;

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** An alert's value with its units, as in `62% used`, `1.5 MiB/s` or `12 min left`. `rest` is what follows the first word of the units. */
export function formatValue(value: number, units: string): { figure: string; rest: string } {
  if (units.startsWith('seconds'))
    return { figure: formatDuration(value * SECOND_MS), rest: units.slice('seconds'.length) };
  if (units.startsWith('%')) return { figure: `${roundFigure(value)}%`, rest: units.slice(1) };
  const [unit = ''] = units.split(' ', 1);
  return { figure: `${roundFigure(value)} ${unit}`.trim(), rest: units.slice(unit.length) };
}
