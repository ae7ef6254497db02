import { formatDuration } from '../../../core/units.ts';
import { SERIES_POINTS, SERIES_STEP_MS } from '../../../store/light/status.ts';
import { clipped, padded, widest, widthOf } from '../fit-text.ts';
import type { Style } from '../paint.ts';
import { formatFigure, formatNow, sparkline } from './figures.ts';
import { heading, type Page, type Panel } from './panel.ts';
import { type Signal, weightOf } from './signals.ts';

const MIN_COLUMN_WIDTH = 38;
const COLUMN_GAP = 2;
const WIDE_COLUMN_WIDTH = 60;
const MIN_LABEL_WIDTH = 14;

/** A mark as well as a colour, for terminals without colour and for colour-blind readers. */
const LOOKS: Record<Signal['state'], [mark: string, style: Style]> = {
  clear: [' ', 'GREEN'],
  YELLOW: ['▲', 'YELLOW'],
  RED: ['■', 'RED'],
  snoozed: ['z', 'faint'],
  unmeasured: [' ', 'faint'],
};

/** A bar is exact, where a reading may be rounded. A narrow column leaves its unit to the reading beside it. */
function formatBar(value: number, units: string, isNarrow: boolean): string {
  const isTime = units.startsWith('seconds');
  const rounded = formatFigure(value, units);
  const exact = Number(value.toFixed(2));
  const figure = isTime ? (value % 60 !== 0 ? `${exact} s` : rounded) : rounded.replace(/^[\d.]+/, String(exact));
  return isNarrow ? figure.replace(isTime ? ' ' : / .*/, '') : figure;
}

/** A narrow column has room for one bar: that of the signal's colour, or else the first. */
function formatBars({ state, bars, units }: Signal, isNarrow: boolean, { paint }: Page): string {
  const one = state === 'RED' ? bars.slice(-1) : bars.slice(0, 1);
  return (isNarrow ? one : bars)
    .map(({ light, side, value }) => paint(light, `${side}${formatBar(value, units, isNarrow)}`))
    .join(' ');
}

/** The name and the reading share a field, so a long name can use the room that a short reading leaves. */
function labelOf(signal: Signal, width: number): string {
  const now = formatNow(signal);
  const room = Math.max(1, width - widthOf(now) - 1);
  return `${padded(clipped(signal.name, room), room)} ${now}`;
}

function columnOf(signals: Signal[], width: number, page: Page): string[] {
  const isNarrow = width < WIDE_COLUMN_WIDTH;
  const labelWidth = isNarrow ? Math.min(25, width - 16) : 28;
  const bars = signals.map((signal) => formatBars(signal, isNarrow, page));
  const barWidth = widest(bars);
  const sparkWidth = Math.max(0, Math.min(SERIES_POINTS, width - labelWidth - barWidth - 4));
  return signals.map((signal, index) => {
    const [mark, style] = LOOKS[signal.state];
    const label = `${mark} ${labelOf(signal, Math.max(MIN_LABEL_WIDTH, labelWidth))}`;
    const cells = [
      signal.state === 'clear' ? label : page.paint(style, label),
      page.paint(style, sparkline(signal, sparkWidth)),
      padded(bars[index] ?? '', barWidth),
    ];
    const line = cells.join(' ');
    const fitsSubject = signal.subject && widthOf(line) + widthOf(signal.subject) < width;
    return clipped(fitsSubject ? `${line} ${page.paint('faint', signal.subject ?? '')}` : line, width);
  });
}

/** Takes further columns when rows are short, and then leaves out the signals that are furthest from their bars. */
export function signalPanel(signals: Signal[], page: Page): Panel {
  return (rows) => {
    const room = Math.max(0, rows - 1);
    const mostColumns = Math.max(1, Math.floor((page.width + COLUMN_GAP) / (MIN_COLUMN_WIDTH + COLUMN_GAP)));
    const columns = Math.min(mostColumns, Math.ceil(signals.length / Math.max(1, room)));
    const width = Math.floor((page.width + COLUMN_GAP) / columns) - COLUMN_GAP;
    const weightiest = signals.toSorted((a, b) => weightOf(b) - weightOf(a)).slice(0, room * columns);
    const shown = signals.filter((signal) => weightiest.includes(signal));
    const height = Math.ceil(shown.length / columns);
    const cells = Array.from({ length: columns }, (_, n) =>
      columnOf(shown.slice(n * height, (n + 1) * height), width, page),
    );
    const hidden = signals.length - shown.length;
    const note = `now, last ${formatDuration(SERIES_POINTS * SERIES_STEP_MS)}, bar${hidden > 0 ? `; ${hidden} not shown` : ''}`;
    const lines = Array.from({ length: height }, (_, row) =>
      cells
        .map((column) => padded(column[row] ?? '', width))
        .join(' '.repeat(COLUMN_GAP))
        .trimEnd(),
    );
    return [heading('Signals', note, page), ...lines];
  };
}
