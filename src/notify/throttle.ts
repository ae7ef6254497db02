import * as z from 'zod/mini';
import { elapsedMs } from '../core/cadence.ts';
import { MINUTE_MS } from '../core/units.ts';
import type { Verdict } from '../core/verdict.ts';
import { ALERT_LAG_MS } from '../verdict/easing.ts';
import { type Trouble, troubleKey, troublesOf } from './troubles.ts';

/** Trouble that returns within this time is the same trouble. */
export const CALM_MS = 30 * MINUTE_MS;
const DEATH = 'monitor died';

export const throttleSchema = z.object({
  /** What the person has heard of, with the time at which it was last seen. */
  topics: z.array(z.tuple([z.string(), z.number()])),
  owesRecovery: z.boolean(),
  isFlapping: z.boolean(),
  recoveredAt: z.optional(z.number()),
});
type Saved = z.output<typeof throttleSchema>;

export type News = { kind: 'trouble'; troubles: Trouble[]; isFlapping: boolean } | { kind: 'recovery' };

/** An unbroken run of one trouble. It gets its topic once it has lasted long enough to be told. */
interface Stretch {
  since: number;
  /** When it last had a culprit. */
  blamedAt?: number;
  topic?: string;
}

/** A RED that returns with another sort of culprit is news. The culprit's id would not do: each test run is a new group. */
function topicOf({ key, reason, culprit }: Trouble): string {
  if (reason?.light !== 'RED' || !culprit) return key;
  return `${key} ${culprit.fix.action} ${culprit.processes[0]?.name ?? ''}`;
}

/** Decides what is worth a person's attention. It does no I/O, and takes the time as an argument. */
export class Throttle {
  private readonly topics: Map<string, number>;
  /** The person has heard of trouble, and not yet that it is over. */
  owesRecovery: boolean;
  private isFlapping: boolean;
  private recoveredAt: number | undefined;
  private stretches = new Map<string, Stretch>();
  private greenSince: number | undefined;

  constructor(saved?: Saved) {
    this.topics = new Map(saved?.topics);
    this.owesRecovery = saved?.owesRecovery ?? false;
    this.isFlapping = saved?.isFlapping ?? false;
    this.recoveredAt = saved?.recoveredAt;
  }

  save(): Saved {
    const { owesRecovery, isFlapping, recoveredAt } = this;
    return { topics: [...this.topics], owesRecovery, isFlapping, recoveredAt };
  }

  /** The last that the person heard is that the monitor died, so a crash loop need not say it again. */
  get hasToldDeath(): boolean {
    return this.topics.has(DEATH);
  }

  noteDeathTold(now: number): void {
    this.noteTold(now);
    this.topics.set(DEATH, now);
    this.greenSince = undefined;
  }

  next(verdict: Verdict, now: number, settleMs: number): News | undefined {
    for (const [topic, seenAt] of this.topics) if (elapsedMs(seenAt, now) > CALM_MS) this.topics.delete(topic);
    const troubles = this.untold(troublesOf(verdict), now);
    this.greenSince = verdict.light === 'GREEN' ? Math.min(this.greenSince ?? now, now) : undefined;
    if (troubles.length === 0) return this.recovery(now, settleMs);
    this.topics.delete(DEATH);
    this.noteTold(now);
    return { kind: 'trouble', troubles, isFlapping: this.isFlapping };
  }

  private untold(troubles: Trouble[], now: number): Trouble[] {
    const earlier = this.stretches;
    this.stretches = new Map();
    return troubles.filter((trouble) => {
      const stretch = earlier.get(trouble.key) ?? { since: now };
      stretch.since = Math.min(stretch.since, now);
      this.stretches.set(trouble.key, stretch);
      if (trouble.culprit) stretch.blamedAt = now;
      const isClearing = !trouble.culprit && elapsedMs(stretch.blamedAt ?? Number.NaN, now) < ALERT_LAG_MS;
      if (!isClearing && now - stretch.since >= trouble.waitMs) stretch.topic ??= topicOf(trouble);
      if (stretch.topic === undefined) return false;
      const isNews = !this.topics.has(stretch.topic);
      this.topics.set(stretch.topic, now);
      // Stepping down from a RED that the person knows of is no news.
      if (trouble.reason) this.topics.set(troubleKey(trouble.reason.resource, 'YELLOW'), now);
      return isNews;
    });
  }

  private noteTold(now: number): void {
    if (!this.owesRecovery) this.isFlapping = elapsedMs(this.recoveredAt ?? Number.NaN, now) < CALM_MS;
    this.owesRecovery = true;
  }

  /** After a relapse only a long calm counts, so slow flapping also falls silent. */
  private recovery(now: number, settleMs: number): News | undefined {
    if (!this.owesRecovery || this.greenSince === undefined) return undefined;
    if (now - this.greenSince < Math.max(settleMs, this.isFlapping ? CALM_MS : 0)) return undefined;
    this.topics.clear();
    this.owesRecovery = false;
    this.recoveredAt = now;
    return { kind: 'recovery' };
  }
}
