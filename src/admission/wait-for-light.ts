import { setTimeout as sleep } from 'node:timers/promises';
import type { Verdict } from '../core/verdict.ts';

/** Reading one small file is cheap, and unlike a file watcher it sees a verdict expire and works across a mount. */
const POLL_MS = 250;

interface WaitOptions {
  read(): Verdict;
  isAwaited(verdict: Verdict): boolean;
  timeoutMs: number;
  pollMs?: number;
  /** Called with each other verdict, while there is time left. */
  onWaiting?(verdict: Verdict): void;
}

/** Returns the awaited verdict, or the last one when the time is up. */
export async function waitForLight(options: WaitOptions): Promise<Verdict> {
  const { read, isAwaited, timeoutMs, pollMs = POLL_MS, onWaiting } = options;
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    const verdict = read();
    const leftMs = deadline - performance.now();
    if (isAwaited(verdict) || leftMs <= 0) return verdict;
    onWaiting?.(verdict);
    await sleep(Math.min(pollMs, leftMs));
  }
}
