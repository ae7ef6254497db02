// A signal's reading as a short figure, and its history as a sparkline.
import { DAY_MS, formatValue, SECOND_MS } from '../../../core/units.ts';
import { isFloor } from '../../../rules/bars.ts';
import type { Series } from '../../../store/light/status.ts';
import type { Signal } from './signals.ts';

const SHORT_UNITS = 5;
const LEVELS = '▁▂▃▄▅▆▇█';

/** Short enough for a column: `62%`, `1.5 MiB/s`, `12 min`. */
export function formatFigure(value: number | null | undefined, units: string): string {
  if (value === null || value === undefined) return '-';
  if (units === 'seconds left' && value * SECOND_MS > 2 * DAY_MS) return 'steady';
  const { figure, rest } = formatValue(value, units);
  return units.length <= SHORT_UNITS ? figure + rest : figure;
}

export const formatNow = ({ values, units }: Signal): string => formatFigure(values.at(-1), units);

/** Each of `width` cells shows the highest of its share of the series. */
function squeezed(heights: Series, width: number): Series {
  const per = Math.max(1, heights.length / width);
  return Array.from({ length: Math.min(width, heights.length) }, (_, cell) => {
    const share = heights
      .slice(Math.round(cell * per), Math.round((cell + 1) * per))
      .filter((height) => height !== null);
    return share.length > 0 ? Math.max(...share) : null;
  });
}

/** Taller is always worse, and a full cell is at the signal's last bar or past it. */
export function sparkline({ values, bars }: Signal, width: number): string {
  const bar = bars.at(-1);
  const top = bar?.value || Math.max(1, ...values.map((value) => value ?? 0));
  const heights = values.map((value) =>
    value === null ? null : bar && isFloor(bar) ? top / Math.max(value, 0) : value / top,
  );
  const cell = (height: number): string =>
    LEVELS.charAt(Math.floor(Math.min(1, Math.max(0, height)) * (LEVELS.length - 1)));
  return squeezed(heights, width)
    .map((height) => (height === null ? ' ' : cell(height)))
    .join('')
    .padStart(width);
}
