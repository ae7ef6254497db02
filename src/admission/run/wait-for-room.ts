import { setTimeout as sleep } from 'node:timers/promises';
import { formatDuration, SECOND_MS } from '../../core/units.ts';
import type { Hold } from '../gate.ts';

/** Well within the silence after which a client cancels a command. */
export const REMIND_EVERY_MS = 30 * SECOND_MS;
/** An agent's tool may return, or move the command to the background, with only what was said so far. */
const STILL_QUEUED = 'the command has not started. It starts by itself when there is room, so do not start it again';
/** On macOS each look starts commands, and a long queue must not feed the pressure. */
const POLL_MS = process.platform === 'darwin' ? SECOND_MS : 250;

interface Clock {
  nowMs(): number;
  sleep(ms: number): Promise<unknown>;
}

const realClock: Clock = { nowMs: () => performance.now(), sleep };

/** Asks until nothing holds the job, and says what it waits for. Returns the last hold when the time runs out. */
export async function waitForRoom(
  ask: () => Promise<Hold | undefined>,
  timeoutMs: number,
  say: (text: string) => void,
  clock = realClock,
): Promise<Hold | undefined> {
  const startedAt = clock.nowMs();
  // Causes can alternate on a busy machine, so each has its own reminder.
  const saidAt = new Map<Hold['cause'], number>();
  for (;;) {
    const hold = await ask();
    const waitedMs = clock.nowMs() - startedAt;
    if (!hold && saidAt.size > 0) say(`starting after ${formatDuration(waitedMs)}`);
    if (!hold || waitedMs >= timeoutMs) return hold;
    if (waitedMs - (saidAt.get(hold.cause) ?? -REMIND_EVERY_MS) >= REMIND_EVERY_MS) {
      say(`waiting up to ${formatDuration(timeoutMs - waitedMs)}: ${hold.text}`);
      if (saidAt.size === 0) say(STILL_QUEUED);
      saidAt.set(hold.cause, waitedMs);
    }
    await clock.sleep(Math.min(POLL_MS, timeoutMs - waitedMs));
  }
}
