// What a unit prints: one file for each start.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { MiB } from '../core/units.ts';
import { tryList, writeAtomically } from '../store/files.ts';
import type { Home } from '../store/home.ts';
import { LAYOUT } from '../store/layout.ts';
import { trimOpenLog } from '../store/log-file.ts';

const KEPT_LOGS = 10;
const MAX_LOG_BYTES = 16 * MiB;

const logFolder = (home: Home, name: string): string => join(home.unitLogs, name);

/** Newest first. */
export function outputLogs(home: Home, name: string): string[] {
  const folder = logFolder(home, name);
  const files = tryList(folder).filter((file) => file.endsWith('.log'));
  return files.sort((a, b) => (a < b ? 1 : -1)).map((file) => join(folder, file));
}

/** Creates the log of one start, and returns the shell text that appends to it. Our home's path stays out of that. */
export function logCommandFor(home: Home, name: string): string {
  for (const old of outputLogs(home, name).slice(KEPT_LOGS - 1)) rmSync(old, { force: true });
  const file = `${new Date().toISOString().replaceAll(':', '-')}.log`;
  writeAtomically(join(logFolder(home, name), file), '');
  return `exec cat >> "$MAC_PRESSURE_HOME/${LAYOUT.unitLogs.path}/${name}/${file}"`;
}

export function trimOutputLog(home: Home, name: string): void {
  const [newest] = outputLogs(home, name);
  if (newest) trimOpenLog(newest, MAX_LOG_BYTES);
}
