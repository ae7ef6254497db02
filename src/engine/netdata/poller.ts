import { type Alert, type EngineReport, raisedIn } from '../../model/alert.ts';
import { messageOf } from '../../model/errors.ts';
import type { Answer } from './answer.ts';
import { Trust } from './trust.ts';

export interface PollerOptions {
  ask(): Promise<Answer>;
  forecast(): Alert[];
  /** Called after each poll, and returns the wait before the next. */
  next(): number;
  onChange(): void;
  mend: string;
}

/** Keeps asking Netdata for its alerts, one request at a time. */
export class Poller {
  readonly trust = new Trust();
  private readonly options: PollerOptions;
  private timer?: NodeJS.Timeout;
  private isAsking = false;
  private isStopped = false;
  private told?: string;

  constructor(options: PollerOptions) {
    this.options = options;
  }

  report(): EngineReport {
    return this.trust.report(this.options.mend, Date.now());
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
    const { ask, forecast, next, onChange } = this.options;
    this.isAsking = true;
    try {
      this.trust.hear(await ask(), forecast(), Date.now());
    } catch (error) {
      this.trust.miss(messageOf(error), forecast());
    }
    this.isAsking = false;
    if (this.isStopped) return;
    this.pollIn(next());
    const { fault, alerts } = this.report();
    const news = fault?.cause ?? raisedIn(alerts);
    if (news === this.told) return;
    this.told = news;
    onChange();
  }
}
