/** How long a reading holds when later snapshots leave it out. A longer gap between snapshots is a sleep or a stall. */
export const READING_LIFE_MS = 30_000;

/** Ticks come a little early or late, and one that is just early must not put a reading off by a whole tick. */
const SLACK_MS = 500;

/** Remembers when something was last done. A clock that was set, either way, makes it due. */
export class Cadence {
  constructor(private lastAt = Number.NEGATIVE_INFINITY) {}

  isDue(now: number, everyMs: number): boolean {
    return now < this.lastAt || now - this.lastAt >= everyMs - SLACK_MS;
  }

  mark(now: number): void {
    this.lastAt = now;
  }

  /** Whether it is due, and if so, marks it done. */
  take(now: number, everyMs: number): boolean {
    const isDue = this.isDue(now, everyMs);
    if (isDue) this.mark(now);
    return isDue;
  }
}

/** A cadence with a fixed period, as a test that passes once in each. */
export function oncePer(everyMs: number): (now: number) => boolean {
  const cadence = new Cadence();
  return (now) => cadence.take(now, everyMs);
}

/** Never negative, so that a clock which was set back cannot keep something fresh for ever. */
export const elapsedMs = (from: number, now: number): number => Math.abs(now - from);

/** Not `performance.now()`, whose first use loads a part of Node that no hook needs. */
const uptimeMs = (): number => process.uptime() * 1000;

/** The first truthy answer of `look`, or `undefined`. It always looks once more when the time is up. */
export async function pollUntil<Value>(ms: number, everyMs: number, look: () => Value): Promise<Value | undefined> {
  const deadline = uptimeMs() + ms;
  for (;;) {
    const found = look();
    if (found || uptimeMs() >= deadline) return found || undefined;
    await new Promise((resolve) => setTimeout(resolve, everyMs));
  }
}

/** What `work` gives, or `undefined` if that takes longer than `ms`. */
export async function waitAtMost<Value>(ms: number, work: Value | Promise<Value>): Promise<Value | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const timeUp = new Promise<undefined>((resolve) => {
    timer = setTimeout(resolve, ms, undefined);
  });
  return Promise.race([work, timeUp]).finally(() => clearTimeout(timer));
}
