import type { Display } from '../../admission/batch/run-batch.ts';
import { formatClock, SECOND_MS } from '../../core/units.ts';
import { meterLines, meterSummary } from './batch-meter.ts';

const SUMMARY_EVERY_MS = 30 * SECOND_MS;
const DEFAULT_SIZE = { rows: 24, columns: 80 };

type Output = Pick<NodeJS.WriteStream, 'write'> & Partial<Pick<NodeJS.WriteStream, 'rows' | 'columns'>>;

const stamped = (text: string): string => `${formatClock(Date.now())} ${text}\n`;

/** A name in wide letters could wrap, and the meter would then lose count of its lines. */
const withoutWrapping = (text: string): string => `\x1b[?7l${text}\x1b[?7h`;

/** The meter stays below the lines that scroll by. */
export function terminalDisplay(output: Output): Display {
  let drawnLines = 0;
  const redraw = (above: string, meter: string[]): void => {
    const erase = drawnLines > 0 ? `\r\x1b[${drawnLines}A\x1b[J` : '';
    const lines = meter.map((line) => `${line}\n`).join('');
    output.write(`${erase}${above}${lines && withoutWrapping(lines)}`);
    drawnLines = meter.length;
  };
  return {
    say: (text) => redraw(stamped(text), []),
    show(view) {
      const rows = (output.rows || DEFAULT_SIZE.rows) - 1;
      redraw('', meterLines(view, { rows, columns: output.columns || DEFAULT_SIZE.columns }));
    },
    clear: () => redraw('', []),
  };
}

export function plainDisplay(output: Output): Display {
  let summedUpAt = Number.NEGATIVE_INFINITY;
  return {
    say: (text) => output.write(stamped(text)),
    show(view) {
      if (view.now - summedUpAt < SUMMARY_EVERY_MS) return;
      summedUpAt = view.now;
      output.write(stamped(meterSummary(view)));
    },
    clear: () => undefined,
  };
}
