import { setTimeout as sleep } from 'node:timers/promises';
import type { Light, Verdict } from '../core/verdict.ts';

const GOOD_ENOUGH = { green: ['GREEN'], yellow: ['GREEN', 'YELLOW'] } satisfies Record<string, Light[]>;

/** Reading one small file is cheap, and unlike a file watcher it sees a verdict expire and works across a mount. */
const POLL_MS = 250;

export interface WaitOptions {
  until: keyof typeof GOOD_ENOUGH;
  timeoutMs: number;
  read(): Verdict;
  /** Called with each verdict that is not good enough. */
  onWaiting(verdict: Verdict): void;
}

/** The last verdict, and whether it is good enough. UNKNOWN never is; `off` always is, as it asks us to hold nothing up. */
export async function waitForLight({
  until,
  timeoutMs,
  read,
  onWaiting,
}: WaitOptions): Promise<{ verdict: Verdict; isMet: boolean }> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    const verdict = read();
    const isMet = verdict.off === true || (GOOD_ENOUGH[until] as Light[]).includes(verdict.light);
    const leftMs = deadline - performance.now();
    if (isMet || leftMs <= 0) return { verdict, isMet };
    onWaiting(verdict);
    await sleep(Math.min(POLL_MS, leftMs));
  }
}
