import type { Display } from '../../admission/batch/run-batch.ts';
import { oncePer } from '../../core/cadence.ts';
import { formatClock, SECOND_MS } from '../../core/units.ts';
import { meterLines, meterSummary } from './batch-meter.ts';
import { LiveLines, type Output } from './live-lines.ts';
import { sizeOf } from './terminal.ts';

const SUMMARY_EVERY_MS = 30 * SECOND_MS;

const stamped = (text: string): string => `${formatClock(Date.now())} ${text}\n`;

/** The meter stays below the lines that scroll by. */
export function terminalDisplay(output: Output): Display {
  const meter = new LiveLines(output);
  return {
    say(text) {
      meter.clear();
      output.write(stamped(text));
    },
    show(view) {
      const { rows, columns } = sizeOf(output);
      // The last row is the cursor's.
      meter.draw(meterLines(view, { rows: rows - 1, columns }));
    },
    clear: () => meter.clear(),
  };
}

/** For a pipe or a file: the meter is a line of text now and then. */
export function plainDisplay(output: Output): Display {
  const isSummaryDue = oncePer(SUMMARY_EVERY_MS);
  return {
    say: (text) => output.write(stamped(text)),
    show(view) {
      if (isSummaryDue(view.now)) output.write(stamped(meterSummary(view)));
    },
    clear: () => undefined,
  };
}
