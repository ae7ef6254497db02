import { closeSync, ftruncateSync, openSync, readdirSync, readSync, rmSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { MiB } from '../core/units.ts';
import { writeAtomically } from '../store/files.ts';
import type { Home } from '../store/home.ts';

const KEPT_LOGS = 10;
const MAX_LOG_BYTES = 16 * MiB;

const logFolder = (home: Home, name: string): string => join(home.unitLogs, name);

/** Newest first. */
export function outputLogs(home: Home, name: string): string[] {
  try {
    const files = readdirSync(logFolder(home, name)).filter((file) => file.endsWith('.log'));
    return files.sort((a, b) => (a < b ? 1 : -1)).map((file) => join(logFolder(home, name), file));
  } catch {
    return [];
  }
}

/** Creates the log of one start, and returns the shell text that appends to it. Our home's path stays out of that. */
export function logCommandFor(home: Home, name: string): string {
  for (const old of outputLogs(home, name).slice(KEPT_LOGS - 1)) rmSync(old, { force: true });
  const file = `${new Date().toISOString().replaceAll(':', '-')}.log`;
  writeAtomically(join(logFolder(home, name), file), '');
  return `exec cat >> "$MAC_PRESSURE_HOME/logs/supervise/${name}/${file}"`;
}

/** Keeps the newer half of a log that has outgrown its bound. In place, since its writer holds it open. */
export function trimOutputLog(home: Home, name: string, maxBytes = MAX_LOG_BYTES): void {
  const [path] = outputLogs(home, name);
  const size = path ? statSync(path).size : 0;
  if (!path || size <= maxBytes) return;
  const tail = Buffer.allocUnsafe(maxBytes / 2);
  const fd = openSync(path, 'a+');
  try {
    const length = readSync(fd, tail, 0, tail.length, size - tail.length);
    ftruncateSync(fd);
    writeSync(fd, tail, 0, length);
  } finally {
    closeSync(fd);
  }
}
