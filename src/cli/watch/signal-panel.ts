import { SERIES_POINTS, SERIES_STEP_MS } from '../../host/status.ts';
import { formatDuration } from '../../model/units.ts';
import { clipped, padded, widthOf } from '../fit-text.ts';
import type { Style } from '../paint.ts';
import { formatFigure, formatNow, sparkline } from './figures.ts';
import { heading, type Page, type Panel } from './panel.ts';
import { type Signal, weightOf } from './signals.ts';

const MIN_COLUMN_WIDTH = 38;
const COLUMN_GAP = 2;
const MAX_NAME_WIDTH = 20;

/** A mark as well as a colour, for terminals and eyes that have none. */
const LOOKS: Record<Signal['state'], [mark: string, style: Style]> = {
  clear: [' ', 'GREEN'],
  YELLOW: ['▲', 'YELLOW'],
  RED: ['■', 'RED'],
  snoozed: ['z', 'faint'],
  unmeasured: [' ', 'faint'],
};

const widest = (texts: string[]): number => Math.max(0, ...texts.map(widthOf));

/** A narrow column shows only the next bar, and leaves its unit to the reading beside it where that is the same. */
function formatBars(signal: Signal, isNarrow: boolean, { paint }: Page): string {
  const isLit = signal.state === 'YELLOW' || signal.state === 'RED';
  const bars = isNarrow ? signal.bars.slice(isLit ? -1 : 0).slice(0, 1) : signal.bars;
  return bars
    .map(({ light, side, value }) => {
      const figure = formatFigure(value, signal.units);
      const short = signal.units.startsWith('seconds') ? figure.replace(' ', '') : figure.replace(/ .*/, '');
      return paint(light, side === 'above' ? '>' : '<') + paint('faint', short);
    })
    .join(' ');
}

function columnOf(signals: Signal[], width: number, page: Page): string[] {
  const isNarrow = width < 56;
  const nameWidth = Math.min(isNarrow ? 14 : MAX_NAME_WIDTH, widest(signals.map(({ name }) => name)));
  const nowWidth = Math.max(6, widest(signals.map(formatNow)));
  const bars = signals.map((signal) => formatBars(signal, isNarrow, page));
  const barWidth = widest(bars);
  const sparkWidth = Math.max(0, Math.min(SERIES_POINTS, width - nameWidth - nowWidth - barWidth - 5));
  return signals.map((signal, index) => {
    const [mark, style] = LOOKS[signal.state];
    const name = `${mark} ${padded(clipped(signal.name, nameWidth), nameWidth)} ${formatNow(signal).padStart(nowWidth)}`;
    const cells = [
      signal.state === 'clear' ? name : page.paint(style, name),
      page.paint(style, sparkline(signal, sparkWidth)),
      padded(bars[index] ?? '', barWidth),
      ...(signal.subject && !isNarrow ? [page.paint('faint', signal.subject)] : []),
    ];
    return clipped(cells.join(' '), width);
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
