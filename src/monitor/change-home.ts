import { setTimeout as sleep } from 'node:timers/promises';
import { badInput, codeOf, refusal } from '../core/errors.ts';
import type { Verdict } from '../core/verdict.ts';
import type { Home } from '../store/home.ts';
import { readVerdict } from '../store/light/read-verdict.ts';
import { runningMonitor } from '../store/lock.ts';

const PATIENCE_MS = 8000;
const POLL_MS = 50;

function isRunning(home: Home): boolean {
  try {
    return runningMonitor(home) !== undefined;
  } catch {
    return false;
  }
}

/** Returns once the monitor has published the change, so that the next check shows it. `false`: none runs. */
export async function awaitMonitor(home: Home, showsChange: (verdict: Verdict) => boolean): Promise<boolean> {
  if (!isRunning(home)) return false;
  const deadline = performance.now() + PATIENCE_MS;
  while (!showsChange(readVerdict(home.verdict)) && performance.now() < deadline) await sleep(POLL_MS);
  return true;
}

/** Explains a home that cannot be written, which is no fault of ours. */
export async function changingHome(home: Home, change: () => void | Promise<void>): Promise<void> {
  try {
    await change();
  } catch (error) {
    const code = `${codeOf(error)}`;
    if (code === 'ENOTDIR' || code === 'EEXIST')
      throw badInput(`${home.root} is not a folder. Set MAC_PRESSURE_HOME to one.`);
    if (code === 'ENOSPC' || code === 'EDQUOT')
      throw refusal(`${home.root} cannot be written: the disk is full. Free some space first.`);
    if (!['EACCES', 'EPERM', 'EROFS'].includes(code)) throw error;
    throw refusal(`${home.root} cannot be written (${code}). In an agent's sandbox, ask the person to run this.`);
  }
}
