import { setTimeout as sleep } from 'node:timers/promises';

/** Polls until `look` gives something truthy, and returns that. `what` may be a function, to quote late evidence. */
export async function until(what, look, timeoutMs = 60_000) {
  const deadline = performance.now() + timeoutMs;
  while (performance.now() < deadline) {
    const found = await look();
    if (found) return found;
    await sleep(100);
  }
  throw new Error(`timed out waiting for ${typeof what === 'function' ? what() : what}`);
}
