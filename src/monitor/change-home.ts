// Commands such as `off` and `snooze` reach the monitor by writing to the home, and then wait for it to notice.

import { waitForLight } from '../admission/wait-for-light.ts';
import { badInput, codeOf, isDiskFull, refusal, tryLook } from '../core/errors.ts';
import type { Verdict } from '../core/verdict.ts';
import type { Home } from '../store/home.ts';
import { readVerdict } from '../store/light/read-verdict.ts';
import { runningMonitor } from '../store/lock.ts';

const PATIENCE_MS = 8000;
const POLL_MS = 50;

type VerdictTest = (verdict: Verdict) => boolean;

/** A home that cannot be written is for the user to mend. Any other error is returned as it is. */
function explained(error: unknown, { root }: Home): unknown {
  if (isDiskFull(error)) return refusal(`${root} cannot be written: the disk is full. Free some space first.`);
  const code = codeOf(error);
  switch (code) {
    case 'ENOTDIR':
    case 'EEXIST':
      return badInput(`${root} is not a folder. Set MAC_PRESSURE_HOME to one.`);
    case 'EACCES':
    case 'EPERM':
    case 'EROFS':
      return refusal(`${root} cannot be written (${code}). In an agent's sandbox, ask the person to run this.`);
    default:
      return error;
  }
}

/** Returns when the published verdict passes the test, or when the time is up. */
export async function awaitVerdict(home: Home, test: VerdictTest, timeoutMs: number): Promise<void> {
  await waitForLight({ read: () => readVerdict(home.verdict), isAwaited: test, timeoutMs, pollMs: POLL_MS });
}

/** Makes the change, and waits until a check would show it. Returns whether a monitor runs. */
export async function changeHome(home: Home, change: () => unknown, showsChange: VerdictTest): Promise<boolean> {
  try {
    await change();
  } catch (error) {
    throw explained(error, home);
  }
  if (!tryLook(() => runningMonitor(home))) return false;
  await awaitVerdict(home, showsChange, PATIENCE_MS);
  return true;
}
