import { elapsedMs } from '../../core/cadence.ts';
import { tryLook } from '../../core/errors.ts';
import { quoteName } from '../../core/safe-text.ts';
import { MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import type { ProcessFacts } from '../../process/facts.ts';
import { processTable, tryListProcesses } from '../../process/table.ts';
import type { ProcessTable, TreeUsage } from '../../process/types.ts';
import type { Config } from '../../store/config/schema.ts';
import { logEvent } from '../../store/event-log.ts';
import type { Home } from '../../store/home.ts';
import { LockBusyError } from '../../store/lock.ts';
import type { Conditions } from '../conditions.ts';
import { readConditions } from '../conditions.ts';
import { admittedJobs, type JobLease } from '../lease.ts';
import type { LeaseHandle } from '../lease-handle.ts';
import type { Ledger } from '../ledger.ts';
import type { JobTree } from './job-tree.ts';
import { decidePause, hasPauseLine, type PauseDecision } from './pause-rules.ts';
import { isSwapping, StopRule } from './stop-rules.ts';

/** By then a command that we knew nothing about has shown what it takes. */
const GUESS_LIFE_MS = MINUTE_MS;
/** A job that has ended may take this long to give its memory back. */
const GIVING_BACK_MS = 3 * SECOND_MS;
/** A held lock must not keep the watchdog from its next look. */
const LOCK_WAIT_MS = 50;

export interface WatchOptions {
  home: Home;
  policy: Config['run'];
  /** The size past which it is stopped. */
  maxMemoryBytes?: number;
  /** Its expected peak is only the default. */
  isGuess: boolean;
  mayPause: boolean;
  say(text: string): unknown;
  /** Reads what the job holds. */
  measure?: ProcessTable['readUsage'];
}

/** One look at the machine, which serves every job that is watched. */
export interface Sample {
  table: ProcessFacts[];
  conditions: Conditions;
}

export function readSample(home: Home): Sample {
  return { table: tryListProcesses(), conditions: readConditions(home) };
}

/** Measures one job, keeps its lease true, and pauses or stops it. */
export class Watchdog {
  peakBytes = 0;
  /** Why it made an emergency stop, if it did. */
  stoppedFor?: string;
  /** When the ledger last showed an older job. */
  private olderJobSeenAt?: number;
  private isPausedForStop = false;
  private readonly stopRule: StopRule;

  constructor(
    private readonly job: JobTree,
    private readonly handle: LeaseHandle,
    private readonly options: WatchOptions,
  ) {
    this.stopRule = new StopRule(options.policy, options.maxMemoryBytes ?? options.policy.maxMemory);
  }

  /** Never throws. */
  async check({ table, conditions }: Sample): Promise<void> {
    if (this.stoppedFor) return;
    let usage = this.measure(this.job.look(table), conditions);
    let dueStop = usage && this.stopRule.judge(usage, conditions);
    if (dueStop) {
      // Measure again: each process's share of common pages is read in turn, so the sum is too high if one exits meanwhile.
      usage = this.measure(this.job.look(), conditions);
      dueStop = usage && this.stopRule.judge(usage, conditions);
    }
    this.peakBytes = Math.max(this.peakBytes, usage?.bytes ?? 0);
    // A stop that no pause can stand in for must not wait for the ledger, or for a look at the job's sockets.
    const canWait = this.olderJobSeenAt !== undefined && usage && this.stopRule.canWait(usage, conditions);
    if (dueStop && !canWait) return this.stop(dueStop);
    await this.updateLease(usage, conditions, dueStop);
    if (dueStop && this.handle.lease.state !== 'paused') await this.stop(dueStop);
  }

  /** Pauses or resumes the job as it does so. */
  private async updateLease(usage: TreeUsage | undefined, conditions: Conditions, dueStop?: string): Promise<void> {
    const { policy, isGuess, mayPause } = this.options;
    const hasCause = dueStop !== undefined || hasPauseLine(policy);
    const mustRun = !hasCause || !mayPause || (await this.job.failsIfPaused());
    // Pausing under the lock means that no paused process of the job can be holding it.
    const act = (lease: JobLease, ledger: Ledger): void => {
      const { now } = ledger;
      lease.heldBytes = usage?.bytes ?? lease.heldBytes;
      lease.isSuspended = lease.state === 'running' && usage?.stoppedPids.includes(this.job.group.leader?.pid ?? 0);
      if (admittedJobs(ledger.leases, now).indexOf(lease) > 0) this.olderJobSeenAt = now;
      else if (this.isPausedForStop && elapsedMs(this.olderJobSeenAt ?? 0, now) < GIVING_BACK_MS) return;
      else this.olderJobSeenAt = undefined;
      lease.mustRun = mustRun || undefined;
      if (isGuess && elapsedMs(lease.since, now) >= GUESS_LIFE_MS) lease.expectedBytes = this.peakBytes;
      const decision: PauseDecision | undefined =
        lease.state === 'paused' && usage?.hasEndPending
          ? { action: 'resume', why: 'it was sent a signal', sparedUntil: now + policy.maxPause }
          : decidePause(lease, ledger, conditions, policy, dueStop);
      if (!decision) return;
      this.isPausedForStop = decision.action === 'pause' && dueStop !== undefined;
      this.carryOut(decision, lease, now);
    };
    await this.handle.update(act, LOCK_WAIT_MS).catch((error) => {
      const [{ lease }, now] = [this.handle, Date.now()];
      const isOverdue = usage?.hasEndPending || elapsedMs(lease.pausedAt ?? now, now) >= policy.maxPause;
      if (error instanceof LockBusyError && !isOverdue) return;
      // Without the ledger the job counts as alone, so it is never left paused.
      act(Object.assign(lease, { seenAt: now }), { leases: [lease], now });
    });
  }

  private measure(tree: ProcessFacts[], conditions: Conditions): TreeUsage | undefined {
    const { policy, measure = processTable.readUsage.bind(processTable) } = this.options;
    return tree.length > 0 ? tryLook(() => measure(tree, isSwapping(conditions, policy))) : undefined;
  }

  private carryOut({ action, why, sparedUntil }: PauseDecision, lease: JobLease, now: number): void {
    if (action === 'pause') {
      this.job.pause();
      Object.assign(lease, { state: 'paused', pausedAt: now });
      this.options.say(`paused the job: ${why}`);
    } else {
      this.job.resume();
      Object.assign(lease, { state: 'running', pausedAt: undefined, sparedUntil });
      this.options.say(`resumed the job: ${why}`);
    }
  }

  /** It says why first, since whoever waits for the job moves on as soon as that is gone. */
  private async stop(why: string): Promise<void> {
    this.stoppedFor = why;
    const text = `emergency stop of ${this.handle.lease.label}: ${why}`;
    logEvent(this.options.home, 'emergency-stop', text, { peakBytes: this.peakBytes });
    const spared = this.job.spared();
    const names = spared.map(({ process: { pid, name }, why }) => `${quoteName(name)} (PID ${pid}, ${why})`);
    const rest = names.length > 0 ? `. Left running: ${names.join(', ')}` : '';
    await this.options.say(`emergency stop: ${why}${rest}`);
    this.job.stop(spared);
  }
}
