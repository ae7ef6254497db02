// Netdata's plugin protocol. One line that Netdata cannot read disables the plugin, so outside text is cut first.
import type { ChartSpec, Sample } from '../../core/chart.ts';
import type { Os } from '../../core/kinds.ts';
import { safeName } from '../../core/safe-text.ts';
import { SECOND_MS } from '../../core/units.ts';
import { VALUE_SCALE } from '../../rules/engine/window.ts';
import type { NamedBar } from '../../rules/parser/named-bar.ts';
import { CHARTS, chartsFor } from '../../signals/charts.ts';

/** Past this, Netdata ignores the durations that we state, and records a gap. */
const MAX_FILLED_SECONDS = 4;
const ONE_SECOND_US = 1_000_000;

function define(chart: ChartSpec, subject?: string): string {
  const { id, units, family, context } = chart;
  const process = subject && safeName(subject);
  const title = `${chart.title.replaceAll("'", '’')}${process ? `: ${process}` : ''}`;
  const priority = 100 + CHARTS.indexOf(chart);
  // Netdata 2 pairs a template's alert with the feeder whose chart shares the most labels with its own.
  const labels = [`CLABEL slot '${id}' 1`, `CLABEL process '${process ?? 'none'}' 1`, 'CLABEL_COMMIT'];
  return [
    `CHART ${id} '' '${title}' '${units}' '${family}' ${context} line ${priority} 1 'store_first' mac_pressure ''`,
    ...(id === context ? [] : labels),
    ...chart.dimensions.map((name) => `DIMENSION ${name} '' absolute 1 ${VALUE_SCALE}`),
    '',
  ].join('\n');
}

export const chartDefinitions = (os: Os): string =>
  chartsFor(os)
    .map((chart) => define(chart))
    .join('');

/** For rule files that were copied into a Netdata as they are shipped, which read each bar by its name. */
export const barDefinitions = (bars: Iterable<NamedBar>): string =>
  Array.from(bars, ({ name, value }) => `VARIABLE HOST ${name} = ${value}\n`).join('');

/** Netdata takes whole numbers only, and reads `NaN` as 0. No value at all is a gap. */
function scaled(value: number | null | undefined): string {
  const whole = Math.round((value ?? Number.NaN) * VALUE_SCALE);
  return Number.isSafeInteger(whole) ? ` ${whole}` : '';
}

/** Turns samples into the lines that follow `chartDefinitions`. */
export class ChartWriter {
  private readonly charts: ChartSpec[];
  private subjects: Record<string, string> = {};
  private lastSecond = 0;

  constructor(os: Os) {
    this.charts = chartsFor(os);
  }

  /** Gives a point for each second since the last call, so that Netdata invents none between two samples. */
  lines(sample: Sample, now = Date.now()): string {
    const second = Math.floor(now / SECOND_MS);
    const elapsed = second - this.lastSecond;
    const fills = elapsed > 1 && elapsed <= MAX_FILLED_SECONDS ? elapsed - 1 : 0;
    const { subjects = {} } = sample;
    let text = '';
    for (const chart of this.charts) {
      if (subjects[chart.id] !== this.subjects[chart.id]) text += define(chart, subjects[chart.id]);
      const values = chart.dimensions.map((name) => `SET ${name} =${scaled(sample.charts[chart.id]?.[name])}\n`);
      const body = `\n${values.join('')}END\n`;
      text += `${`BEGIN ${chart.id} ${ONE_SECOND_US}${body}`.repeat(fills)}BEGIN ${chart.id}${body}`;
    }
    this.subjects = { ...subjects };
    this.lastSecond = second;
    return text;
  }
}
