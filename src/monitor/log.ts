import { writeSync } from 'node:fs';
import { attempt } from '../core/errors.ts';
import { printable } from '../core/safe-text.ts';
import { formatClock, MiB } from '../core/units.ts';
import type { Home } from '../store/home.ts';
import { appendLine } from '../store/log-file.ts';

/** For the log and its one older copy together. */
const MAX_LOG_BYTES = 2 * MiB;
const MAX_LINE_LENGTH = 2000;
const STDERR = 2;

export type Log = (line: string) => void;

/** Writes to standard error and to a bounded file. A full disk or a closed terminal must not stop the monitor. */
export function createLog(home: Home): Log {
  return (text) => {
    const now = new Date();
    const line = printable(text, MAX_LINE_LENGTH);
    attempt(() => writeSync(STDERR, `${formatClock(now.getTime())} ${line}\n`));
    attempt(() => appendLine(home.monitorLog, `${now.toISOString()} ${line}`, MAX_LOG_BYTES));
  };
}
