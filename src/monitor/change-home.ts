// Commands such as `off` and `snooze` reach the monitor by writing to the home, and then wait for it to notice.

import { waitForLight } from '../admission/wait-for-light.ts';
import { refusal, tryLook } from '../core/errors.ts';
import type { Verdict } from '../core/verdict.ts';
import { explainUnwritable, type Home } from '../store/home.ts';
import { readVerdict } from '../store/light/read-verdict.ts';
import { runningMonitor } from '../store/lock.ts';

const PATIENCE_MS = 8000;
const POLL_MS = 50;

type VerdictTest = (verdict: Verdict) => boolean;

/** Returns when the published verdict passes the test, or when the time is up. */
export async function awaitVerdict(home: Home, test: VerdictTest, timeoutMs: number): Promise<void> {
  await waitForLight({ read: () => readVerdict(home.verdict), isAwaited: test, timeoutMs, pollMs: POLL_MS });
}

/** Makes the change, and waits until a check would show it. Returns whether a monitor runs. */
export async function changeHome(home: Home, change: () => unknown, showsChange: VerdictTest): Promise<boolean> {
  try {
    await change();
  } catch (error) {
    throw explainUnwritable(error, home, (why) => refusal(`${why} In an agent's sandbox, ask the person to run this.`));
  }
  if (!tryLook(() => runningMonitor(home))) return false;
  await awaitVerdict(home, showsChange, PATIENCE_MS);
  return true;
}
