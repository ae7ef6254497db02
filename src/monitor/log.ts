import { appendFileSync, renameSync, statSync, writeSync } from 'node:fs';
import { printable } from '../core/safe-text.ts';
import { formatClock, MiB } from '../core/units.ts';
import { inFolderOf } from '../store/files.ts';
import type { Home } from '../store/home.ts';

const MAX_LOG_BYTES = MiB;
const MAX_LINE_LENGTH = 2000;
const STDERR = 2;

export type Log = (line: string) => void;

function ignoringFailure(write: () => void): void {
  try {
    write();
  } catch {
    // A full disk or a closed terminal must not stop the monitor.
  }
}

/** Writes to standard error and to a bounded file. */
export function createLog(home: Home): Log {
  const path = home.monitorLog;
  return (text) => {
    const now = new Date();
    const line = printable(text, MAX_LINE_LENGTH);
    ignoringFailure(() => writeSync(STDERR, `${formatClock(now.getTime())} ${line}\n`));
    ignoringFailure(() => {
      inFolderOf(path, () => appendFileSync(path, `${now.toISOString()} ${line}\n`, { mode: 0o600 }));
      if (statSync(path).size > MAX_LOG_BYTES) renameSync(path, `${path}.1`);
    });
  };
}

/** For a state that is met at every tick: logs a line only when it differs from the last. */
export function onChange(log: Log): (line: string | undefined) => void {
  let last: string | undefined;
  return (line) => {
    if (line && line !== last) log(line);
    last = line;
  };
}
