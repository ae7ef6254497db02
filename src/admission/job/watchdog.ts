import { logEvent } from '../../host/event-log.ts';
import type { Home } from '../../host/home.ts';
import type { Config } from '../../model/config/schema.ts';
import { formatBytes, MINUTE_MS, SECOND_MS } from '../../model/units.ts';
import { listProcessTable } from '../../probe/process-table.ts';
import type { Booking } from '../booking.ts';
import type { Conditions } from '../conditions.ts';
import { elapsedMs, type JobLease } from '../lease.ts';
import type { Ledger } from '../ledger.ts';
import { readConditions } from '../read-conditions.ts';
import type { Job, MeasuredProcess } from './job.ts';
import { bytesOf, defaultLineBytes, isTopCulprit, type Order, orderFor } from './watch-rules.ts';

/** By then a command that we knew nothing about has shown what it takes. */
const GUESS_LIFE_MS = MINUTE_MS;
/** A held lock must not keep the watchdog from its next look. */
const LOCK_WAIT_MS = SECOND_MS;

export interface WatchOptions {
  home: Home;
  policy: Config['run'];
  /** The job's own line. */
  maxMemoryBytes?: number;
  /** Its expected peak is only the default. */
  isGuess: boolean;
  say(text: string): void;
}

export interface Sight {
  table: MeasuredProcess[];
  conditions: Conditions;
}

export function readSight(home: Home): Sight {
  const conditions = readConditions(home);
  try {
    return { table: listProcessTable(), conditions };
  } catch {
    return { table: [], conditions };
  }
}

type Watched = Pick<Job, 'look' | 'pause' | 'resume' | 'stop'>;

/** Measures one job, keeps its lease true, and pauses or stops it. */
export class Watchdog {
  peakBytes = 0;
  /** Why it made an emergency stop, if it did. */
  stoppedFor?: string;
  private readonly job: Watched;
  private readonly booking: Booking;
  private readonly options: WatchOptions;

  constructor(job: Watched, booking: Booking, options: WatchOptions) {
    this.job = job;
    this.booking = booking;
    this.options = options;
  }

  /** Never throws. */
  async check({ table, conditions }: Sight): Promise<void> {
    const { policy, maxMemoryBytes = policy.maxMemory ?? defaultLineBytes(conditions.room) } = this.options;
    const tree = this.job.look(table)?.tree ?? [];
    const heldBytes = bytesOf(tree);
    this.peakBytes = Math.max(this.peakBytes, heldBytes);
    // Before the lock, which may be slow to come.
    if (heldBytes > maxMemoryBytes) {
      this.stop(`the job holds ${formatBytes(heldBytes)}, past its line of ${formatBytes(maxMemoryBytes)}`);
    }
    const seen = { ...conditions, isTopCulprit: isTopCulprit(conditions.verdict, tree, table) };
    // Pausing under the lock means that no paused process of the job can be holding it.
    const act = (lease: JobLease, ledger: Ledger): void => {
      lease.heldBytes = heldBytes;
      if (this.options.isGuess && elapsedMs(lease.since, ledger.now) >= GUESS_LIFE_MS) {
        lease.expectedBytes = this.peakBytes;
      }
      const order = this.stoppedFor ? undefined : orderFor(lease, ledger, seen, policy);
      if (order) this.obey(order, lease, ledger.now);
    };
    // Without the ledger the job counts as alone, so it is never left paused.
    await this.booking.update(act, LOCK_WAIT_MS).catch(() => {
      const now = Date.now();
      act(Object.assign(this.booking.lease, { seenAt: now }), { leases: [this.booking.lease], now });
    });
  }

  private obey({ action, why, sparedUntil }: Order, lease: JobLease, now: number): void {
    if (action === 'stop') {
      this.stop(why);
    } else if (action === 'pause') {
      this.job.pause();
      Object.assign(lease, { state: 'paused', pausedAt: now });
      this.options.say(`paused the job, as the youngest: ${why}`);
    } else {
      this.job.resume();
      Object.assign(lease, { state: 'running', pausedAt: undefined, sparedUntil });
      this.options.say(`resumed the job: ${why}`);
    }
  }

  private stop(why: string): void {
    if (this.stoppedFor) return;
    this.stoppedFor = why;
    this.job.stop();
    this.options.say(`emergency stop: ${why}`);
    const text = `emergency stop of ${this.booking.lease.label}: ${why}`;
    logEvent(this.options.home, 'emergency-stop', text, { peakBytes: this.peakBytes });
  }
}
