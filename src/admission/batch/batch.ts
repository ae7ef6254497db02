import { logEvent } from '../../host/event-log.ts';
import type { Home } from '../../host/home.ts';
import { ownBirth } from '../../host/process/identity.ts';
import type { Config } from '../../model/config/schema.ts';
import { messageOf } from '../../model/errors.ts';
import { formatBytes, formatDuration } from '../../model/units.ts';
import { Booking } from '../booking.ts';
import type { Conditions } from '../conditions.ts';
import { type Estimate, estimateFor } from '../job/estimate.ts';
import type { JobExit } from '../job/job.ts';
import type { Sight } from '../job/watchdog.ts';
import type { Transact } from '../ledger.ts';
import { type Attempt, describeFailure, type startAttempt } from './attempt.ts';
import type { BatchJob } from './batch-file.ts';
import type { Progress } from './progress.ts';
import { Ramp, StopLine } from './ramp.ts';

export interface Entry {
  index: number;
  job: BatchJob;
  state: 'pending' | 'running' | 'done' | 'failed';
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
  ending?: 'stopped' | 'deadline' | 'quit';
}

export interface BatchSetting {
  home: Home;
  config: Config;
  progress: Progress;
  transact: Transact;
  start: typeof startAttempt;
  say(text: string): void;
}

/** The scheduler. It does nothing between ticks. */
export class Batch {
  readonly entries: Entry[];
  flights: Flight[] = [];
  /** Why the next job is not starting, and since when. */
  hold?: { cause: string; text: string; since: number };
  private next?: Ticket;
  private readonly ramp: Ramp;
  private readonly stopLine: StopLine;
  private readonly setting: BatchSetting;

  constructor(jobs: BatchJob[], setting: BatchSetting) {
    const { progress, config } = setting;
    this.entries = jobs.map((job, index) => ({
      index,
      job,
      state: progress.wasDone(index) ? 'done' : 'pending',
      stops: 0,
    }));
    this.ramp = new Ramp(config.batch);
    this.stopLine = new StopLine(config.batch);
    this.setting = setting;
  }

  count(state: Entry['state']): number {
    return this.entries.filter((entry) => entry.state === state).length;
  }

  async tick(sight: Sight, now: number): Promise<void> {
    await this.collect(now);
    const crossed = this.stopLine.crossed(sight.conditions, now);
    if (crossed) this.stopAll(crossed);
    for (const flight of this.flights) {
      await flight.watchdog.check(sight);
      if (now - flight.since >= (flight.entry.job.deadlineMs ?? Number.POSITIVE_INFINITY)) this.end(flight, 'deadline');
    }
    const hold = crossed ? { cause: 'stop line', text: crossed } : await this.startNext(sight.conditions, now);
    if (hold && hold.cause !== this.hold?.cause) this.setting.say(`holding: ${hold.text}`);
    if (hold) this.ramp.held(this.flights.length);
    this.hold = hold && { ...hold, since: this.hold?.since ?? now };
  }

  /** Stops every job, and leaves each to be run when the batch resumes. */
  async quit(now: number): Promise<void> {
    for (const flight of this.flights) this.end(flight, 'quit');
    await Promise.all(this.flights.map((flight) => flight.process.ended));
    await this.collect(now);
    await this.next?.booking.release();
  }

  private end(flight: Flight, why: Flight['ending']): void {
    if (flight.process.exit) return;
    flight.ending ??= why;
    flight.process.stop();
  }

  private stopAll(why: string): void {
    if (this.flights.every(({ ending }) => ending)) return;
    for (const flight of this.flights) this.end(flight, 'stopped');
    const text = `emergency stop of the whole batch: ${why}`;
    this.setting.say(text);
    logEvent(this.setting.home, 'emergency-stop', text);
  }

  private async collect(now: number): Promise<void> {
    for (const flight of this.flights.filter(({ process }) => process.exit)) {
      this.flights = this.flights.filter((other) => other !== flight);
      this.setting.say(`${flight.entry.job.name}: ${this.settle(flight, now)}`);
      await flight.estimate.learn(this.setting.transact, flight.watchdog.peakBytes, flight.entry.state === 'done');
      await flight.booking.release();
    }
  }

  /** Sets the state of a job that has ended, and words it. */
  private settle({ entry, process, watchdog, since, ending }: Flight, now: number): string {
    const { progress, config } = this.setting;
    const exit = process.exit as JobExit;
    const wasStopped = ending === 'stopped' || watchdog.stoppedFor !== undefined;
    if (ending === 'quit' || (wasStopped && ++entry.stops <= config.batch.retries)) {
      entry.state = 'pending';
      return ending === 'quit' ? 'stopped' : 'stopped, and will be retried';
    }
    if (!ending && !wasStopped && exit.code === 0) {
      entry.state = 'done';
      progress.markDone(entry.index);
      return `done in ${formatDuration(now - since)}, peak ${formatBytes(watchdog.peakBytes)}`;
    }
    entry.state = 'failed';
    const cause = (wasStopped && 'stopped, with no retry left') || (ending && 'past its deadline');
    return `failed: ${cause || describeFailure(exit, entry.job)}; output in ${progress.logPath(entry.index)}`;
  }

  private ticketFor(entry: Entry, now: number): Ticket {
    const { home, config, transact } = this.setting;
    const { argv, prompt, name } = entry.job;
    const estimate = estimateFor(home, config.run, { ...entry.job, argv: prompt ? [...argv, prompt] : argv });
    const needs = { floorBytes: config.batch.minAvailable, maxLoadPerCore: config.batch.maxLoadPerCore };
    const request = { label: `batch: ${name}`, holder: ownBirth(), expectedBytes: estimate.bytes, needs };
    return { entry, estimate, booking: new Booking(transact, request), since: now };
  }

  private async startNext(conditions: Conditions, now: number): Promise<{ cause: string; text: string } | undefined> {
    const { home, config, progress, start, say } = this.setting;
    const entry = this.entries.find(({ state }) => state === 'pending');
    if (!entry || this.flights.some(({ ending }) => ending === 'stopped')) return undefined;
    if (!conditions.room) return { cause: 'blind', text: 'memory cannot be measured' };
    if (!this.ramp.allows(this.flights.length, conditions.room, now)) return undefined;

    // A batch can hold for ever, but it may keep others waiting only as long as a `run` can.
    if (this.next && now - this.next.since > config.run.timeout) {
      await this.next.booking.release();
      this.next = undefined;
    }
    this.next ??= this.ticketFor(entry, now);
    const ticket = this.next;
    const hold = await ticket.booking
      .ask(conditions, config.run)
      .catch((error) => ({ cause: 'ledger', text: `no lease can be taken: ${messageOf(error)}` }));
    if (hold) return hold;

    const { job, index } = ticket.entry;
    const options = { home, policy: config.run, isGuess: ticket.estimate.isGuess, logPath: progress.logPath(index) };
    const attempt = start(job, ticket.booking, { ...options, say: (text) => say(`${job.name}: ${text}`) });
    this.flights.push({ ...ticket, ...attempt, since: now });
    ticket.entry.state = 'running';
    this.next = undefined;
    this.ramp.started(this.flights.length, now);
    say(`${job.name}: started`);
    return undefined;
  }
}
