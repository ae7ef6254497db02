import { setTimeout as sleep } from 'node:timers/promises';

/** Ends early, and without an error, once `signal` is aborted. */
export const sleepUnlessAborted = (ms: number, signal: AbortSignal): Promise<void> =>
  sleep(ms, undefined, { signal }).catch(() => undefined);
