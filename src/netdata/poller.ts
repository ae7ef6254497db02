import { type Alert, raisedSignature } from '../core/alert.ts';
import { elapsedMs } from '../core/cadence.ts';
import { messageOf } from '../core/errors.ts';
import type { Os } from '../core/kinds.ts';
import { SECOND_MS } from '../core/units.ts';
import { stampOf } from '../rules/parser/format.ts';
import { type BoundRule, bindRules, type Rule } from '../rules/parser/rule.ts';
import { type Answer, alertsIn, whyIncomplete, whyStale } from './answer.ts';
import { stampIn } from './stamp.ts';

/** Longer than the wait between two polls, so an answer outlives it only when the monitor was stopped or asleep. */
const ANSWER_LIFE_MS = 12_000;
const OUTDATED = 'Netdata does not have the present rules and bars';

interface PollerOptions {
  ask(expected: BoundRule[]): Promise<Answer>;
  /** Called after each poll, and returns the wait before the next. */
  next(): number;
  onChange(): void;
  /** The last sentence of a notice. */
  mend: string;
  /** Whether a Netdata can be believed on these rules only if it shows their stamp. */
  needsStamp?(rules: Rule[]): boolean;
}

/** Keeps asking Netdata for its alerts, one request at a time, and holds its answer for as long as that is fresh. */
export class Poller {
  /** Its last answer was fresh and whole. */
  isHealthy = false;
  /** What is wrong with Netdata. */
  trouble?: string;
  private expected: BoundRule[] = [];
  /** The stamps with which an answer counts. */
  private stamps: (string | undefined)[] = [];
  private answer?: { alerts: Alert[]; at: number };
  private warmAtMs = 0;
  private timer?: NodeJS.Timeout;
  private isAsking = false;
  private isStopped = false;
  /** What `onChange` was last called for. */
  private reported?: string;

  constructor(private readonly options: PollerOptions) {}

  /** Call it after a start or a change of rules. It drops the last answer, and raises no notice for `warmUpMs`. */
  expect(rules: Rule[], os: Os, warmUpMs = 0): void {
    this.expected = bindRules(rules, os);
    this.stamps = this.options.needsStamp?.(rules) ? [stampOf(rules)] : [stampOf(rules), undefined];
    this.warmAtMs = performance.now() + warmUpMs;
    this.answer = undefined;
  }

  /** For a Netdata that is known to be gone. */
  lose(cause: string): void {
    this.answer = undefined;
    this.isHealthy = false;
    this.trouble = cause;
  }

  alerts(): Alert[] {
    return this.answer && elapsedMs(this.answer.at, Date.now()) <= ANSWER_LIFE_MS ? this.answer.alerts : [];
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
    const trouble = await this.takeAnswer().catch((error) => {
      this.answer = undefined;
      return messageOf(error);
    });
    this.isAsking = false;
    if (this.isStopped) return;
    this.isHealthy = !trouble;
    if (!trouble || performance.now() >= this.warmAtMs) this.trouble = trouble;
    this.pollIn(next());
    const news = [this.isHealthy, this.trouble, raisedSignature(this.alerts())].join();
    if (news === this.reported) return;
    this.reported = news;
    onChange();
  }

  /** Asks once, keeps the alerts if they are fresh, and returns what is wrong with the answer. */
  private async takeAnswer(): Promise<string | undefined> {
    const answer = await this.options.ask(this.expected);
    const at = Date.now();
    const stale = whyStale(answer, this.expected, at / SECOND_MS);
    const isOutdated = !this.stamps.includes(stampIn(answer.alarms));
    this.answer = stale ? undefined : { alerts: alertsIn(answer, isOutdated ? [] : this.expected), at };
    return stale ?? (isOutdated ? OUTDATED : whyIncomplete(answer, this.expected, at / SECOND_MS));
  }
}
