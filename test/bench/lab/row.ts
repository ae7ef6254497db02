export interface Row {
  measure: string;
  value: string;
  target: string;
  /** Left out where there is no target. */
  met?: boolean;
}

/** `detail` gives the figures behind the value. */
export function atMost(measure: string, value: number, limit: number, unit: string, detail = ''): Row {
  return {
    measure,
    value: `${value.toFixed(2)}${unit}${detail && ` (${detail})`}`,
    target: `at most ${limit}${unit}`,
    met: value <= limit,
  };
}

export const note = (measure: string, value: string): Row => ({ measure, value, target: '' });

/** A target that cannot be checked is not met. */
export const lacking = (measure: string, program: string): Row => ({
  ...note(measure, `not measured: ${program} is not installed`),
  met: false,
});

export function formatRow({ measure, value, target, met }: Row): string {
  const mark = met === undefined ? '' : met ? 'met' : 'MISSED';
  return `  ${mark.padEnd(7)}${measure.padEnd(64)} ${target.padEnd(18)} ${value}`;
}

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];

export const ofMs = (ms: number, baseMs: number): string => `${ms.toFixed(1)} of ${baseMs.toFixed(1)} ms`;
