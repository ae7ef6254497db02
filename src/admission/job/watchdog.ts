import type { Moment } from '../../brake/moment.ts';
import { BrakeRules, type Order } from '../../brake/rules.ts';
import { watchRunningOut } from '../../brake/running-out.ts';
import { elapsedMs } from '../../core/cadence.ts';
import { tryLook } from '../../core/errors.ts';
import { quoteName } from '../../core/safe-text.ts';
import { formatBytes, MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import type { ProcessFacts } from '../../process/facts.ts';
import { processTable, tryListProcesses } from '../../process/table.ts';
import type { ProcessTable, TreeUsage } from '../../process/types.ts';
import { findProgram } from '../../programs/catalogue.ts';
import type { Config } from '../../store/config/schema.ts';
import { logEvent } from '../../store/event-log.ts';
import type { Home } from '../../store/home.ts';
import { LockBusyError } from '../../store/lock.ts';
import { type Conditions, readConditions } from '../conditions.ts';
import { admittedJobs, type JobLease } from '../lease.ts';
import type { LeaseHandle } from '../lease-handle.ts';
import type { Ledger } from '../ledger.ts';
import { RunningPeak } from '../peaks.ts';
import { jobFloorOf, leastBlamedBytes, momentOf } from './floor.ts';
import type { JobTree } from './job-tree.ts';
import { decidePause, hasPauseLine, type PauseDecision } from './pause-lines.ts';
import { hasStepsToCome, isShell } from './programs.ts';
import type { Limit, Sparing } from './spared.ts';

/** A command that we knew nothing about has shown what it takes once it has not grown for this long. */
const GUESS_LEVEL_MS = MINUTE_MS;
/** A job that has ended may take this long to give its memory back. */
const GIVING_BACK_MS = 3 * SECOND_MS;
/** A job counts as growing for this long after its peak has risen. */
const GROWING_MS = 5 * SECOND_MS;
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

const describeSpared = ({ spared }: Sparing): string =>
  spared.map(({ process: { pid, name }, why }) => `${quoteName(name)} (PID ${pid}, ${why})`).join(', ');

/** Measures one job, keeps its lease true, and pauses or stops it at its caller's lines and by the brake's rules. */
export class Watchdog {
  /** Why it made an emergency stop, if it did. */
  stoppedFor?: string;
  private readonly peak: RunningPeak;
  private readonly estimateBytes: number;
  private rules = new BrakeRules();
  private lastUsage?: TreeUsage;
  /** When the ledger last showed an older job. */
  private elderSeenAt = Number.NEGATIVE_INFINITY;
  /** The same for a larger job that is taking memory too, or that runs while this one is paused. */
  private largerRivalSeenAt = Number.NEGATIVE_INFINITY;
  /** Set while the job is paused. The lease only shows this, and may lag while the ledger is busy. */
  private pause?: { at: number; isByBrake: boolean };
  /** It is not paused again before this. */
  private sparedUntil?: number;
  private hasNamedCause = false;

  constructor(
    private readonly job: JobTree,
    private readonly handle: LeaseHandle,
    private readonly options: WatchOptions,
  ) {
    this.peak = new RunningPeak(handle.lease.since);
    this.estimateBytes = handle.lease.expectedBytes;
  }

  get peakBytes(): number {
    return this.peak.bytes;
  }

  /** A job that is being ended anyway is watched only for the machine's sake. */
  private get maxBytes(): number {
    const line = this.job.isEnding ? undefined : (this.options.maxMemoryBytes ?? this.options.policy.maxMemory);
    return line ?? Number.POSITIVE_INFINITY;
  }

  /** Never throws. */
  async check({ table, conditions }: Sample): Promise<void> {
    if (this.stoppedFor && this.job.isEnding) return;
    const moment = momentOf(conditions, jobFloorOf(conditions, this.options.policy), Date.now());
    const usage = this.measure(table, conditions, moment);
    if (usage) this.peak.see(usage.bytes, moment.at, !!this.pause);
    const order = usage && this.askBrake(usage, conditions, moment);
    const cause = usage && this.causeOf(usage, order, moment);
    const at = usage && usage.bytes > this.maxBytes ? 'line' : 'floor';
    const sparing = cause ? this.job.findSparing(at) : undefined;
    let pauseFor: string | undefined;
    if (cause && sparing && !sparing.holdsCause) {
      // A stop that no pause can stand in for must not wait for the ledger.
      const mayWait = order?.action === 'pause' && at === 'floor' && (await this.mayPause());
      if (!mayWait) return this.stop(cause, sparing, at, moment);
      pauseFor = cause;
    } else if (sparing && !this.hasNamedCause) {
      this.hasNamedCause = true;
      this.options.say(`not stopped, though ${cause}. What grows is meant to live on: ${describeSpared(sparing)}`);
    }
    const endOfPause = this.findEndOfPause(usage, order, moment.at);
    if (endOfPause) this.carryOut(endOfPause, moment.at);
    await this.updateLease(usage, conditions, pauseFor);
    if (!this.pause?.isByBrake) this.rules.forget(this.handle.lease.id);
  }

  private measure(table: ProcessFacts[], { room }: Conditions, moment: Moment): TreeUsage | undefined {
    const { measure = processTable.readUsage.bind(processTable) } = this.options;
    const isSwapping = !!room?.left && room.left.ramBytes < moment.floorBytes;
    const read = (tree: ProcessFacts[]): TreeUsage | undefined =>
      tree.length > 0 ? tryLook(() => measure(tree, isSwapping)) : undefined;
    let usage = read(this.job.watch(table, moment.floorBytes - moment.leftBytes));
    const hasGrown = !!usage && usage.bytes > (this.lastUsage?.bytes ?? 0);
    // Each process's share of common pages is read in turn, so the sum is too high if one exits meanwhile.
    if (usage && (usage.bytes > this.maxBytes || (hasGrown && moment.leftBytes < moment.floorBytes))) {
      usage = read(this.job.look());
    }
    // A jump that is only another way of measuring is no growth.
    if (usage && usage.kind !== this.lastUsage?.kind && !this.pause?.isByBrake) this.rules = new BrakeRules();
    this.lastUsage = usage ?? this.lastUsage;
    return usage;
  }

  private askBrake({ bytes }: TreeUsage, conditions: Conditions, moment: Moment): Order | undefined {
    const { id, since } = this.handle.lease;
    const isRecent = (seenAt: number): boolean => elapsedMs(seenAt, moment.at) < GIVING_BACK_MS;
    const job = { hasElder: isRecent(this.elderSeenAt), hasLargerRival: isRecent(this.largerRivalSeenAt) };
    const candidate = { key: id, bytes, startedAt: since, isEndable: true, job };
    const leastEndedBytes = leastBlamedBytes(conditions, moment.floorBytes);
    const patience = { endAfterMs: 0, othersMs: this.options.policy.maxPause, leastEndedBytes };
    return this.rules.decide(moment, [candidate], patience).at(-1);
  }

  /** Why the job cannot go on, if it cannot. */
  private causeOf({ bytes }: TreeUsage, order: Order | undefined, { leftBytes }: Moment): string | undefined {
    const holds = `holds ${formatBytes(bytes)}`;
    if (bytes > this.maxBytes) return `the job ${holds}, past its line of ${formatBytes(this.maxBytes)}`;
    // A job that somebody else has just ended holds nothing.
    if (bytes === 0 || (order?.action !== 'pause' && order?.action !== 'end')) return undefined;
    return `memory is about to run out (${formatBytes(leftBytes)} left), and the job is still growing: it ${holds}`;
  }

  private async mayPause(): Promise<boolean> {
    return this.options.mayPause && (this.sparedUntil ?? 0) <= Date.now() && !(await this.job.failsIfPaused());
  }

  /** The ends of a pause that need no ledger. */
  private findEndOfPause(
    usage: TreeUsage | undefined,
    order: Order | undefined,
    now: number,
  ): PauseDecision | undefined {
    if (!this.pause) return undefined;
    const sparedUntil = now + this.options.policy.maxPause;
    if (usage?.hasEndPending) return { action: 'resume', why: 'it was sent a signal', sparedUntil };
    if (!this.pause.isByBrake) return undefined;
    if (order?.action === 'resume' && order.why === 'room') return { action: 'resume', why: 'there is room again' };
    return order || !usage ? { action: 'resume', why: 'it may yet fit in what is left' } : undefined;
  }

  /** Pauses the job for `pauseFor`, and pauses and resumes it at its caller's lines. */
  private async updateLease(usage: TreeUsage | undefined, conditions: Conditions, pauseFor?: string): Promise<void> {
    const { policy, isGuess } = this.options;
    const mustRun = !hasPauseLine(policy) || !(await this.mayPause());
    const levelMs = isGuess ? GUESS_LEVEL_MS : Number.POSITIVE_INFINITY;
    // Pausing under the lock means that no paused process of the job can be holding it.
    const act = (lease: JobLease, ledger: Ledger): void => {
      const { now } = ledger;
      this.showPause(lease);
      lease.heldBytes = usage?.bytes ?? lease.heldBytes;
      lease.expectedBytes = this.peak.expectedBytes(this.estimateBytes, levelMs, now);
      lease.isSuspended = !this.pause && usage?.stoppedPids.includes(this.job.group.leader?.pid ?? 0);
      lease.mustRun = mustRun || undefined;
      const byLine = this.pause?.isByBrake ? undefined : decidePause(lease, ledger, conditions, policy);
      if (pauseFor) this.carryOut({ action: 'pause', why: pauseFor }, now, true);
      else if (byLine) this.carryOut(byLine, now);
      this.showPause(lease);
      const jobs = admittedJobs(ledger.leases, now);
      if (jobs.indexOf(lease) > 0) this.elderSeenAt = now;
      const isGrowing = !this.pause && elapsedMs(this.peak.grownAt, now) < GROWING_MS;
      lease.isTaking = isGrowing || this.rules.holds(lease.id) || undefined;
      const rivals = jobs.filter((other) => (this.pause ? other.state === 'running' : other.isTaking));
      if (rivals.some(({ heldBytes }) => heldBytes > lease.heldBytes)) this.largerRivalSeenAt = now;
    };
    await this.handle.update(act, LOCK_WAIT_MS).catch((error) => {
      const [{ lease }, now] = [this.handle, Date.now()];
      if (error instanceof LockBusyError && elapsedMs(this.pause?.at ?? now, now) < policy.maxPause) return;
      // Without the ledger the job counts as alone, so it is never left paused.
      act(Object.assign(lease, { seenAt: now }), { leases: [lease], now });
    });
  }

  private showPause(lease: JobLease): void {
    lease.state = this.pause ? 'paused' : 'running';
    lease.pausedAt = this.pause?.at;
  }

  private carryOut({ action, why, sparedUntil }: PauseDecision, now: number, isByBrake = false): void {
    if (action === 'pause') this.job.pause();
    else this.job.resume();
    this.pause = action === 'pause' ? { at: now, isByBrake } : undefined;
    this.sparedUntil = sparedUntil;
    this.options.say(`${action === 'pause' ? 'paused' : 'resumed'} the job: ${why}`);
  }

  /** It says why first, since whoever waits for the job moves on as soon as that is gone. */
  private async stop(why: string, sparing: Sparing, at: Limit, { floorBytes, leftBytes }: Moment): Promise<void> {
    this.stoppedFor = why;
    const text = `emergency stop of ${this.handle.lease.label}: ${why}`;
    const tree = this.job.look();
    // With its callers, since a batch may not yet have seen this job inside one of its own.
    const pids = [...new Set(tree.flatMap(({ pid, ppid }) => [pid, ppid]))];
    logEvent(this.options.home, 'emergency-stop', text, { peakBytes: this.peakBytes, pids });
    const rest = sparing.spared.length > 0 ? `. Left running: ${describeSpared(sparing)}` : '';
    const script = tree.find(isShell);
    const later =
      script && hasStepsToCome(script, tree) ? ". Its script's later steps may not run: check what they were for" : '';
    const isMade = tree.some(({ name }) => findProgram(name)?.tool === 'make');
    const stump = isMade ? '. A target of make may be left half-written, and pass for built' : '';
    await this.options.say(`emergency stop: ${why}${later}${stump}${rest}`);
    const readLeft = (): number => momentOf(readConditions(this.options.home), floorBytes, Date.now()).leftBytes;
    this.job.stop(sparing.spared, { at, isRunningOut: watchRunningOut(readLeft, floorBytes, leftBytes) });
    this.pause = undefined;
    this.rules.afterStop(this.handle.lease.id);
  }
}
