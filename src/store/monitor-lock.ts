import type { Home } from './home.ts';
import { type Lock, lockHolder, tryLock } from './lock.ts';

/** The living monitor of this home. Throws in a sandbox that hides the process table. */
export function runningMonitor(home: Home): { pid: number; instanceId: string } | undefined {
  return lockHolder(home.monitorLock);
}

/** `undefined` while another monitor runs. */
export function tryMonitorLock(home: Home): Lock | undefined {
  return tryLock(home.monitorLock);
}
