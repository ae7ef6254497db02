import type { Command } from 'commander';
import { bugReport } from '../../setup/doctor/bug-report.ts';
import { examine } from '../../setup/doctor/examine.ts';
import { findHome } from '../../store/home.ts';
import { formatFindings } from '../views/doctor.ts';

/** Like our other codes it is from sysexits.h, and does not read as a light. */
const EXIT_FAULT_FOUND = 69;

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
