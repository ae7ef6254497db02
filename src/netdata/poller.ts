import { type Alert, raisedIn } from '../core/alert.ts';
import { messageOf } from '../core/errors.ts';
import { SECOND_MS } from '../core/units.ts';
import type { BoundRule } from '../rules/parser/rule.ts';
import { type Answer, alertsIn, whyIncomplete, whyStale } from './answer.ts';

/** Longer than the wait between two polls. It matters when we ourselves were stopped, or asleep. */
const ANSWER_LIFE_MS = 12_000;

export interface PollerOptions {
  ask(expected: BoundRule[]): Promise<Answer>;
  /** Called after each poll, and returns the wait before the next. */
  next(): number;
  onChange(): void;
  /** The last sentence of a notice. */
  mend: string;
}

/** Keeps asking Netdata for its alerts, one request at a time, and holds its answer for as long as that is fresh. */
export class Poller {
  /** Its last answer was fresh and whole. */
  isSure = false;
  /** What is wrong with Netdata. */
  trouble?: string;
  private readonly options: PollerOptions;
  private expected: BoundRule[] = [];
  private heard?: { alerts: Alert[]; at: number };
  private warmAtMs = 0;
  private timer?: NodeJS.Timeout;
  private isAsking = false;
  private isStopped = false;
  private told?: string;

  constructor(options: PollerOptions) {
    this.options = options;
  }

  /** After a start or a change of rules, which outdates the last answer. A warm-up raises no new notice. */
  expect(expected: BoundRule[], warmUpMs = 0): void {
    this.expected = expected;
    this.warmAtMs = performance.now() + warmUpMs;
    this.heard = undefined;
  }

  /** For a Netdata that is known to be gone. */
  lose(cause: string): void {
    this.heard = undefined;
    this.isSure = false;
    this.trouble = cause;
  }

  alerts(): Alert[] {
    return this.heard && Math.abs(Date.now() - this.heard.at) <= ANSWER_LIFE_MS ? this.heard.alerts : [];
  }

  notices(): string[] {
    return this.trouble ? [`${this.trouble}. The built-in engine keeps the light. ${this.options.mend}`] : [];
  }

  pollIn(delayMs: number): void {
    if (this.isAsking || this.isStopped) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.poll(), delayMs);
  }

  stop(): void {
    this.isStopped = true;
    clearTimeout(this.timer);
  }

  private async poll(): Promise<void> {
    const { next, onChange } = this.options;
    this.isAsking = true;
    const trouble = await this.hear().catch((error) => {
      this.heard = undefined;
      return messageOf(error);
    });
    this.isAsking = false;
    if (this.isStopped) return;
    this.isSure = !trouble;
    if (!trouble || performance.now() >= this.warmAtMs) this.trouble = trouble;
    this.pollIn(next());
    const news = [this.isSure, this.trouble, raisedIn(this.alerts())].join();
    if (news === this.told) return;
    this.told = news;
    onChange();
  }

  /** Returns what is wrong with the answer. */
  private async hear(): Promise<string | undefined> {
    const answer = await this.options.ask(this.expected);
    const at = Date.now();
    const stale = whyStale(answer, this.expected, at / SECOND_MS);
    this.heard = stale ? undefined : { alerts: alertsIn(answer, this.expected), at };
    return stale ?? whyIncomplete(answer, this.expected, at / SECOND_MS);
  }
}
