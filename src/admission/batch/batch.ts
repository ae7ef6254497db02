import { messageOf } from '../../core/errors.ts';
import { formatBytes, formatDuration, SECOND_MS } from '../../core/units.ts';
import { ownInstanceId } from '../../process/identity.ts';
import type { Config } from '../../store/config/schema.ts';
import type { Home } from '../../store/home.ts';
import type { Conditions, Room } from '../conditions.ts';
import { type Estimate, estimateFor, learnPeak } from '../job/estimate.ts';
import { isSignalCode } from '../job/own-signals.ts';
import type { Sight } from '../job/watchdog.ts';
import { Booking } from '../job-lease.ts';
import type { Transact } from '../ledger.ts';
import { type Attempt, describeFailure, type startAttempt } from './attempt.ts';
import type { BatchJob } from './batch-file.ts';
import type { JobExit } from './job.ts';
import type { Progress, Stage } from './progress.ts';
import { minAvailableOf, Ramp, StopLine } from './ramp.ts';

export interface Entry {
  index: number;
  job: BatchJob;
  /** `half-done`: it was cut short, and does not say that it may be repeated. */
  state: 'pending' | 'running' | 'done' | 'failed' | 'half-done';
  stops: number;
}

interface Ticket {
  entry: Entry;
  booking: Booking;
  estimate: Estimate;
  since: number;
}

export interface Flight extends Ticket, Attempt {
  /** Why we ended it. */
  ending?: 'deadline' | 'quit';
  /** The time that counts towards its deadline. */
  ranMs: number;
}

export interface BatchSetting {
  home: Home;
  config: Config;
  progress: Progress;
  /** The caller asks for half-done jobs to be run again. */
  rerun?: boolean;
  transact: Transact;
  start: typeof startAttempt;
  say(text: string): void;
}

/** Ticks are a few seconds apart at most. A longer gap is a Ctrl-Z, or a machine that slept. */
const LONGEST_TICK_MS = 10 * SECOND_MS;

/** The scheduler. It does nothing between ticks. */
export class Batch {
  readonly entries: Entry[];
  flights: Flight[] = [];
  /** Why the next job is not starting, and since when. */
  hold?: { cause: string; text: string; since: number };
  private next?: Ticket;
  private tickedAt = 0;
  private readonly ramp: Ramp;
  private readonly stopLine: StopLine;
  private readonly setting: BatchSetting;

  constructor(jobs: BatchJob[], setting: BatchSetting) {
    const { progress, config, rerun } = setting;
    const stateOf = (job: BatchJob, stage?: Stage): Entry['state'] => {
      if (stage === 'done') return stage;
      return stage === 'started' && !job.isRepeatable && !rerun ? 'half-done' : 'pending';
    };
    this.entries = jobs.map((job, index) => ({ index, job, state: stateOf(job, progress.stageOf(index)), stops: 0 }));
    this.ramp = new Ramp(config.batch);
    this.stopLine = new StopLine(config.batch);
    this.setting = setting;
  }

  count(state: Entry['state']): number {
    return this.entries.filter((entry) => entry.state === state).length;
  }

  async tick(sight: Sight, now: number): Promise<void> {
    await this.collect(now);
    const passedMs = Math.min(now - this.tickedAt, LONGEST_TICK_MS);
    this.tickedAt = now;
    for (const flight of this.flights) {
      if (flight.booking.lease.state !== 'paused') flight.ranMs += passedMs;
      await flight.watchdog.check(sight);
      if (flight.ranMs >= (flight.entry.job.deadlineMs ?? Number.POSITIVE_INFINITY)) this.end(flight, 'deadline');
    }
    const hold = await this.startNext(sight.conditions, now);
    if (hold && hold.cause !== this.hold?.cause) this.setting.say(`holding: ${hold.text}`);
    if (hold) this.ramp.held(this.flights.length);
    this.hold = hold && { ...hold, since: this.hold?.since ?? now };
  }

  /** Before Ctrl-Z stops us, so that nobody waits for our jobs. The next tick takes it back. */
  async markSuspended(): Promise<void> {
    for (const { booking } of this.flights) {
      await booking.update((lease) => Object.assign(lease, { isSuspended: true })).catch(() => undefined);
    }
  }

  /** Stops every job. Programs save their work on INT or TERM, and seldom on any other signal. */
  async quit(now: number, signal?: NodeJS.Signals): Promise<void> {
    for (const flight of this.flights) this.end(flight, 'quit', signal === 'SIGINT' ? signal : 'SIGTERM');
    await Promise.all(this.flights.map((flight) => flight.process.ended));
    await this.collect(now);
    await this.next?.booking.release();
  }

  private end(flight: Flight, why: Flight['ending'], request?: NodeJS.Signals): void {
    if (flight.process.exit) return;
    flight.ending ??= why;
    flight.process.stop(request);
  }

  private async collect(now: number): Promise<void> {
    for (const flight of this.flights.filter(({ process }) => process.exit)) {
      this.flights = this.flights.filter((other) => other !== flight);
      this.setting.say(`${flight.entry.job.name}: ${this.settle(flight, now)}`);
      const run = { peakBytes: flight.watchdog.peakBytes, isWhole: flight.entry.state === 'done' };
      await learnPeak(this.setting.home, this.setting.transact, flight.estimate, run);
      await flight.booking.release();
    }
  }

  /** Sets the state of a job that has ended, and words it. */
  private settle({ entry, process, watchdog, since, ending }: Flight, now: number): string {
    const { progress, config } = this.setting;
    const { job, index } = entry;
    const exit = process.exit as JobExit;
    const wasStopped = watchdog.stoppedFor !== undefined;
    if (job.isRepeatable && (ending === 'quit' || (wasStopped && ++entry.stops <= config.batch.retries))) {
      entry.state = 'pending';
      return ending === 'quit' ? 'stopped' : 'stopped, and will be retried';
    }
    const cutShort = (ending === 'deadline' && 'past its deadline') || ((ending || wasStopped) && 'stopped');
    const output = `output in ${progress.logPath(index)}`;
    if (cutShort || exit.signal || isSignalCode(exit.code)) {
      entry.state = job.isRepeatable ? 'failed' : 'half-done';
      return `failed: ${cutShort || describeFailure(exit, job)}; ${output}`;
    }
    entry.state = exit.code === 0 ? 'done' : 'failed';
    try {
      progress.mark(index, entry.state);
    } catch {
      // A later run takes it for half-done, which repeats nothing.
    }
    if (entry.state === 'failed') return `failed: ${describeFailure(exit, job)}; ${output}`;
    return `done in ${formatDuration(now - since)}, peak ${formatBytes(watchdog.peakBytes)}`;
  }

  private ticketFor(entry: Entry, room: Room, now: number): Ticket {
    const { home, config, transact } = this.setting;
    const { argv, prompt, name } = entry.job;
    const estimate = estimateFor(home, config.run, { ...entry.job, argv: prompt ? [...argv, prompt] : argv });
    const needs = { floorBytes: minAvailableOf(room, config.batch), maxLoadPerCore: config.batch.maxLoadPerCore };
    const request = { label: `batch: ${name}`, holder: ownInstanceId(), expectedBytes: estimate.bytes, needs };
    return { entry, estimate, booking: new Booking(transact, request), since: now };
  }

  private async startNext(conditions: Conditions, now: number): Promise<{ cause: string; text: string } | undefined> {
    const { home, config, progress, start, say } = this.setting;
    const entry = this.entries.find(({ state }) => state === 'pending');
    const crossed = this.stopLine.crossed(conditions, this.flights.length, now);
    if (!entry) return undefined;
    if (crossed) return { cause: 'stop line', text: crossed };
    if (!conditions.room) return { cause: 'blind', text: 'memory cannot be measured' };
    if (!this.ramp.allows(this.flights.length, conditions.room, now)) return undefined;

    // A batch can hold for ever, but it may keep others waiting only as long as a `run` can.
    if (this.next && now - this.next.since > config.run.timeout) {
      await this.next.booking.release();
      this.next = undefined;
    }
    this.next ??= this.ticketFor(entry, conditions.room, now);
    const ticket = this.next;
    const hold = await ticket.booking
      .ask(conditions, config.run)
      .catch((error) => ({ cause: 'ledger', text: `no lease can be taken: ${messageOf(error)}` }));
    if (hold) return hold;

    const { job, index } = ticket.entry;
    const options = { home, policy: config.run, isGuess: ticket.estimate.isGuess, logPath: progress.logPath(index) };
    this.next = undefined;
    try {
      progress.mark(index, 'started');
      const attempt = start(job, ticket.booking, { ...options, say: (text) => say(`${job.name}: ${text}`) });
      this.flights.push({ ...ticket, ...attempt, since: now, ranMs: 0 });
    } catch (error) {
      // The jobs that run must not pay for it.
      ticket.entry.state = 'failed';
      say(`${job.name}: failed: not started (${messageOf(error)})`);
      await ticket.booking.release();
      return undefined;
    }
    ticket.entry.state = 'running';
    this.ramp.started(this.flights.length, now);
    say(`${job.name}: started`);
    return undefined;
  }
}
