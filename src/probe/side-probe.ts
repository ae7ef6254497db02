import { Cadence, elapsedMs, READING_LIFE_MS } from '../core/cadence.ts';
import { formatDuration } from '../core/units.ts';

/** While a job hangs, `null` is repeated this often, so that the section never just goes quiet. */
const REPEAT_MS = 10_000;

/**
 * Runs a job that may hang beside the loop, one at a time. A job that never returns is never started again, so a
 * dead mount costs one thread and no more.
 */
export class SideProbe<T> {
  private readonly starts = new Cadence();
  private readonly complaints = new Cadence();
  private isRunning = false;
  private result?: { value: T | null | undefined; at: number };

  constructor(
    private readonly timeoutMs: number,
    private readonly now: () => number,
    private readonly onFault: (error: unknown) => void,
  ) {}

  /** Starts the job if it is due, and returns a promise of its end, which never rejects. */
  start(everyMs: number, job: () => Promise<T | undefined>): Promise<void> | undefined {
    if (this.isRunning || !this.starts.take(this.now(), everyMs)) return undefined;
    this.isRunning = true;
    const finish = (value: T | null | undefined): void => {
      this.isRunning = false;
      this.result = { value, at: this.now() };
    };
    return job().then(finish, (error) => {
      this.onFault(error);
      finish(null);
    });
  }

  /** A new reading, once; `null` for a failure or a hang; `undefined` when there is no news. */
  take(): T | null | undefined {
    const { result } = this;
    const now = this.now();
    this.result = undefined;
    if (result && elapsedMs(result.at, now) < READING_LIFE_MS) return result.value;
    if (!this.isRunning || !this.starts.isDue(now, this.timeoutMs)) return undefined;
    if (!this.complaints.take(now, REPEAT_MS)) return undefined;
    this.onFault(new Error(`no answer in ${formatDuration(this.timeoutMs)}`));
    return null;
  }
}
