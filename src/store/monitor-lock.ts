import { join } from 'node:path';
import type { Home } from './home.ts';
import { type Lock, lockHolder, tryLock } from './lock.ts';

export const monitorLockPath = (home: Home): string => join(home.state, 'monitor.lock');

/** The living monitor of this home. Throws in a sandbox that hides the process table. */
export function runningMonitor(home: Home): { pid: number; birth: string } | undefined {
  return lockHolder(monitorLockPath(home));
}

/** `undefined` while another monitor runs. */
export function tryMonitorLock(home: Home): Lock | undefined {
  return tryLock(monitorLockPath(home));
}
