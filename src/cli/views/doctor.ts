import { mendText } from '../../core/alert.ts';
import { printable } from '../../core/safe-text.ts';
import { plural } from '../../core/units.ts';
import type { Finding } from '../../setup/doctor/finding.ts';

const MARKS: Record<Finding['status'], string> = { ok: 'ok  ', warn: 'warn', fail: 'FAIL' };

export function formatFindings(findings: Finding[]): string {
  const width = Math.max(...findings.map(({ check }) => check.length));
  const lines = findings.flatMap(({ check, status, detail, mend }) => [
    `${MARKS[status]}  ${check.padEnd(width)}  ${printable(detail)}`,
    ...(mend ? [`${' '.repeat(width + 8)}${mendText(printable(mend))}`] : []),
  ]);
  const count = (wanted: Finding['status']): number => findings.filter(({ status }) => status === wanted).length;
  const totals = `${plural(count('fail'), 'fault')}, ${plural(count('warn'), 'warning')}.`;
  return [...lines, '', `${totals} For a bug report free of secrets: mac-pressure doctor --bundle`].join('\n');
}
