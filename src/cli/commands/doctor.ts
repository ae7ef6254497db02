import type { Command } from 'commander';
import { printable } from '../../core/safe-text.ts';
import { plural } from '../../core/units.ts';
import { bugReport } from '../../setup/doctor/bug-report.ts';
import { examine } from '../../setup/doctor/examine.ts';
import type { Finding } from '../../setup/doctor/finding.ts';
import { findHome } from '../../store/home.ts';

/** Like our other codes it is from sysexits.h, and does not read as a light. */
const EXIT_FAULT_FOUND = 69;
const MARKS: Record<Finding['status'], string> = { ok: 'ok  ', warn: 'warn', fail: 'FAIL' };

function formatFindings(findings: Finding[]): string {
  const width = Math.max(...findings.map(({ check }) => check.length));
  const lines = findings.flatMap(({ check, status, detail, mend }) => [
    `${MARKS[status]}  ${check.padEnd(width)}  ${printable(detail)}`,
    ...(mend ? [`${' '.repeat(width + 8)}Mend: ${printable(mend)}`] : []),
  ]);
  const count = (wanted: Finding['status']): number => findings.filter(({ status }) => status === wanted).length;
  const totals = `${plural(count('fail'), 'fault')}, ${plural(count('warn'), 'warning')}.`;
  return [...lines, '', `${totals} For a bug report free of secrets: mac-pressure doctor --bundle`].join('\n');
}

async function doctor({ json, bundle }: { json?: boolean; bundle?: boolean }): Promise<void> {
  const home = findHome();
  const checks = await examine(home);
  const ok = checks.every(({ status }) => status !== 'fail');
  if (bundle) console.log(JSON.stringify(await bugReport(home, checks), null, 2));
  else console.log(json ? JSON.stringify({ v: 1, ok, checks }, null, 2) : formatFindings(checks));
  process.exitCode = ok ? 0 : EXIT_FAULT_FOUND;
}

export function define(command: Command): void {
  command
    .option('--json', 'print the findings as JSON')
    .option('--bundle', 'print versions, probe readings and results for a bug report, free of secrets')
    .action(doctor);
}
