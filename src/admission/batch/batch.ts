import { attempt, messageOf } from '../../core/errors.ts';
import { formatBytes, formatDuration, SECOND_MS } from '../../core/units.ts';
import { ownInstanceId } from '../../process/identity.ts';
import type { Config } from '../../store/config/schema.ts';
import type { Home } from '../../store/home.ts';
import type { Conditions, Room } from '../conditions.ts';
import { isSignalCode } from '../job/own-signals.ts';
import type { Sample } from '../job/watchdog.ts';
import { LeaseHandle } from '../lease-handle.ts';
import type { Transact } from '../ledger.ts';
import { type Estimate, estimateFor, learnPeak } from '../peaks.ts';
import { type Attempt, describeFailure, type startAttempt } from './attempt.ts';
import type { BatchJob } from './batch-file.ts';
import type { JobExit } from './job-process.ts';
import type { Progress } from './progress.ts';
import { minAvailableOf, Ramp, StopLine } from './ramp.ts';
import { planFor } from './resume.ts';

export interface JobStatus {
  index: number;
  job: BatchJob;
  /** `half-done`: it was cut short, and does not say that it may be repeated. */
  state: 'pending' | 'running' | 'done' | 'failed' | 'half-done';
  /** How often its watchdog has stopped it. */
  stops: number;
}

/** The job that is next, and has a place in the machine's queue. */
interface QueuedJob {
  entry: JobStatus;
  handle: LeaseHandle;
  estimate: Estimate;
  since: number;
}

export interface RunningJob extends QueuedJob, Attempt {
  /** Why we ended it. */
  ending?: 'deadline' | 'quit';
  /** The time that counts towards its deadline. */
  ranMs: number;
}

export interface BatchOptions {
  home: Home;
  config: Config;
  progress: Progress;
  /** The caller asks for half-done jobs to be run again. */
  rerun?: boolean;
  transact: Transact;
  start: typeof startAttempt;
  say(text: string): void;
}

/** Ticks are a few seconds apart at most. A longer gap is a machine that slept. */
const LONGEST_TICK_MS = 10 * SECOND_MS;

/** Decides when each job of a batch starts, and what its end means. It does nothing between ticks. */
export class Batch {
  readonly entries: JobStatus[];
  running: RunningJob[] = [];
  /** Why the next job is not starting, and since when. */
  hold?: { cause: string; text: string; since: number };
  /** Its terminal has closed. */
  isClosing = false;
  private next?: QueuedJob;
  /** Unset while the jobs are suspended. */
  private tickedAt?: number;
  private readonly ramp: Ramp;
  private readonly stopLine: StopLine;

  constructor(
    jobs: BatchJob[],
    private readonly options: BatchOptions,
  ) {
    const { progress, config, rerun } = options;
    this.entries = jobs.map((job, index) => {
      const plan = planFor(job, progress.stageOf(index), rerun);
      return { index, job, state: plan === 'done' || plan === 'half-done' ? plan : 'pending', stops: 0 };
    });
    this.ramp = new Ramp(config.batch);
    this.stopLine = new StopLine(config.batch);
  }

  count(state: JobStatus['state']): number {
    return this.entries.filter((entry) => entry.state === state).length;
  }

  async tick(sample: Sample, now: number): Promise<void> {
    await this.collect(now);
    const passedMs = Math.min(now - (this.tickedAt ?? now), LONGEST_TICK_MS);
    this.tickedAt = now;
    for (const run of this.running) {
      if (run.handle.lease.state !== 'paused') run.ranMs += passedMs;
      await run.watchdog.check(sample);
      if (run.ranMs >= (run.entry.job.deadlineMs ?? Number.POSITIVE_INFINITY)) this.end(run, 'deadline');
    }
    const hold = await this.startNext(sample.conditions, now);
    if (hold && hold.cause !== this.hold?.cause) this.options.say(`holding: ${hold.text}`);
    if (hold) this.ramp.held(this.running.length);
    this.hold = hold && { ...hold, since: this.hold?.since ?? now };
  }

  /** Before Ctrl-Z stops us, so that nobody waits for our jobs. The next tick takes it back. */
  async markSuspended(): Promise<void> {
    this.tickedAt = undefined;
    for (const { handle } of this.running) {
      await handle.update((lease) => Object.assign(lease, { isSuspended: true })).catch(() => undefined);
    }
  }

  /** The terminal has closed: no more jobs start, and only those under `nohup` go on. Returns whether any does. */
  hangUp(): boolean {
    this.isClosing = true;
    for (const run of this.running) if (!run.process.outlivesHangup()) this.end(run, 'quit', 'SIGTERM');
    return this.running.some(({ ending }) => !ending);
  }

  /** Stops every job. Programs save their work on INT or TERM, and seldom on any other signal. */
  async quit(now: number, signal?: NodeJS.Signals): Promise<void> {
    for (const run of this.running) this.end(run, 'quit', signal === 'SIGINT' ? signal : 'SIGTERM');
    await Promise.all(this.running.map((run) => run.process.ended));
    await this.collect(now);
    await this.next?.handle.release();
  }

  private end(run: RunningJob, why: RunningJob['ending'], signal?: NodeJS.Signals): void {
    if (run.process.exit) return;
    run.ending ??= why;
    if (signal) run.process.interrupt(signal);
    else run.process.stop();
  }

  private async collect(now: number): Promise<void> {
    for (const run of this.running.filter(({ process }) => process.exit)) {
      this.running = this.running.filter((other) => other !== run);
      this.options.say(`${run.entry.job.name}: ${await this.settle(run, now)}`);
      const outcome = { peakBytes: run.watchdog.peakBytes, isWhole: run.entry.state === 'done' };
      await learnPeak(this.options.home, this.options.transact, run.estimate, outcome);
      await run.handle.release();
    }
  }

  /** Sets the state of a job that has ended, and returns what to say of it. */
  private async settle(run: RunningJob, now: number): Promise<string> {
    const { entry, process, watchdog, since, ending, kills, log } = run;
    const { progress, config } = this.options;
    const { job, index } = entry;
    const exit = process.exit as JobExit;
    const isLogged = await log.isWhole();
    const wasStopped = watchdog.stoppedFor !== undefined;
    // A step that the stop has left running would then run twice at once.
    const mayRetry = wasStopped && process.leftRunning().length === 0;
    if (job.isRepeatable && (ending === 'quit' || (mayRetry && ++entry.stops <= config.batch.retries))) {
      entry.state = 'pending';
      return ending === 'quit' ? 'stopped' : 'stopped, and will be retried';
    }
    const cutShort = (ending === 'deadline' && 'past its deadline') || ((ending || wasStopped) && 'stopped');
    const stateIfCutShort = planFor(job, 'started') === 'half-done' ? 'half-done' : 'failed';
    const output = `output in ${progress.logPath(index)}`;
    if (cutShort || exit.signal || isSignalCode(exit.code)) {
      entry.state = stateIfCutShort;
      return `failed: ${cutShort || describeFailure(exit, job)}; ${output}`;
    }
    const mishap = kills.find(exit.code !== 0) ?? (!isLogged && 'its log could not be written');
    if (mishap) {
      entry.state = stateIfCutShort;
      return `failed: ${describeFailure(exit, job)}, and ${mishap} while it ran; ${output}`;
    }
    const state = exit.code === 0 ? 'done' : 'failed';
    entry.state = state;
    // If this cannot be written, a later run takes it for half-done, which repeats nothing.
    attempt(() => progress.mark(index, state));
    if (state === 'failed') return `failed: ${describeFailure(exit, job)}; ${output}`;
    return `done in ${formatDuration(now - since)}, peak ${formatBytes(watchdog.peakBytes)}`;
  }

  private enqueue(entry: JobStatus, room: Room, now: number): QueuedJob {
    const { home, config, transact } = this.options;
    const { argv, prompt, name } = entry.job;
    const estimate = estimateFor(home, config.run, { ...entry.job, argv: prompt ? [...argv, prompt] : argv });
    const needs = { floorBytes: minAvailableOf(room, config.batch), maxLoadPerCore: config.batch.maxLoadPerCore };
    const request = { label: `batch: ${name}`, holder: ownInstanceId(), expectedBytes: estimate.bytes, needs };
    return { entry, estimate, handle: new LeaseHandle(transact, request), since: now };
  }

  /** Starts the next job if it may start. Returns what holds it, unless that is only the ramp. */
  private async startNext(conditions: Conditions, now: number): Promise<{ cause: string; text: string } | undefined> {
    const { config } = this.options;
    const entry = this.entries.find(({ state }) => state === 'pending');
    const crossed = this.stopLine.crossed(conditions, this.running.length, now);
    if (!entry || this.isClosing) return undefined;
    if (crossed) return { cause: 'stop line', text: crossed };
    if (!conditions.room) return { cause: 'blind', text: 'memory cannot be measured' };
    if (!this.ramp.allows(this.running.length, conditions.room, now)) return undefined;

    // A batch can wait for ever, but it keeps its place ahead of others only as long as a `run` can.
    if (this.next && now - this.next.since > config.run.timeout) {
      await this.next.handle.release();
      this.next = undefined;
    }
    this.next ??= this.enqueue(entry, conditions.room, now);
    const hold = await this.next.handle
      .ask(conditions, config.run)
      .catch((error) => ({ cause: 'ledger', text: `no lease can be taken: ${messageOf(error)}` }));
    if (!hold) await this.launch(this.next, now);
    return hold;
  }

  private async launch(queued: QueuedJob, now: number): Promise<void> {
    const { home, config, progress, start } = this.options;
    const { entry, handle, estimate } = queued;
    const say = (text: string): void => this.options.say(`${entry.job.name}: ${text}`);
    this.next = undefined;
    try {
      progress.mark(entry.index, 'started');
      const options = {
        home,
        policy: config.run,
        isGuess: estimate.isGuess,
        logPath: progress.logPath(entry.index),
        say,
      };
      this.running.push({ ...queued, ...start(entry.job, handle, options), since: now, ranMs: 0 });
    } catch (error) {
      // To throw would end the jobs that are running.
      entry.state = 'failed';
      say(`failed: not started (${messageOf(error)})`);
      return handle.release();
    }
    entry.state = 'running';
    this.ramp.started(this.running.length, now);
    say('started');
  }
}
