// When a command is paused, resumed and ended as memory runs out, for `protect`, `run` and `batch`. Pure.
//
// At the floor, the commands that grow are paused. That frees nothing, so the oldest then gets its turn: it may use
// the upper half of the floor, the reserve, in case it was about to level off. Only what cannot fit there either is ended.
//
// A job of `run` or `batch` must never be worse off than the plain command. So it is left alone until it has taken a share
// of the last memory, and is then paused only if an older job may give some back.
import { largest, sumOf } from '../core/lists.ts';
import { SECOND_MS } from '../core/units.ts';
import { Growth, type Sized } from './growth.ts';
import { isSmallJob, type Moment, reserveLineOf, smallBytesOf, stepOf, urgentLineOf } from './moment.ts';

export interface Candidate extends Sized {
  /** A test, build or search, which ends by itself and can be run again. */
  isEndable: boolean;
  /** Set for a job of `run` or `batch`, whose watchdog judges it alone. */
  job?: {
    /** An older job runs, and this one may wait for it. */
    hasElder: boolean;
    /** Of two jobs that take the last memory, the larger gives way first. This one is the smaller. */
    hasLargerRival: boolean;
  };
}

export interface Patience {
  /** How long a command stays paused before it may be ended. */
  endAfterMs: number;
  /** How long it waits for other work to finish and give memory back. That work may in turn be waiting for it. */
  othersMs: number;
  /** A smaller command is never ended. */
  leastEndedBytes: number;
  /** A command is being ended, and has yet to give its memory back. */
  isEnding?: boolean;
  /** What a paused command holds with shared pages counted once, where its `bytes` count them for each fork. */
  heldBytesOf?(key: string): number | undefined;
}

export type Order =
  | { action: 'pause' | 'call-person'; key: string }
  /** One that goes on growing after TERM has used up what is left in twice `withinMs`. */
  | { action: 'end'; key: string; withinMs: number }
  | { action: 'resume'; key: string; why: 'room' | 'turn' }
  /** Resume it, and pause it again after this long: it grows too fast to be stopped by looking. */
  | { action: 'slice'; key: string; ms: number };

/** A command is paused this long before it would reach its line. */
const LEAD_MS = 500;
/** From a job's growth to its end: two looks, and the stop. */
const JOB_LEAD_MS = 150;
/** How long a job lets a larger one give way first, whose watchdog may be late on a busy machine. */
const RIVAL_MS = 500;
/** Between two resumes, so that the first shows its effect. */
const SETTLE_MS = SECOND_MS;
/** With this long to go, a look will catch it in time. */
const SAFE_RUN_MS = 2 * LEAD_MS;
const SLICE_MS = { least: 20, most: 200 };
/** Of commands within this share of the largest, the youngest is ended. */
const LIKE_SIZE = 2 / 3;

interface Paused {
  since: number;
  bytesPerMs: number;
  /** Set while the effect of a slice has yet to be seen. */
  slice?: { ms: number; bytesBefore: number };
  hasCalledPerson?: boolean;
}

const isUrgentAt = (moment: Moment): boolean => moment.leftBytes < urgentLineOf(moment);

/** With its hooks and small commands paused, an agent could neither be told nor tidy up. Many together are not small. */
function withoutSmall(moment: Moment, growing: Candidate[]): Candidate[] {
  const small = growing.filter(({ bytes }) => bytes < smallBytesOf(moment));
  const isHarmless = sumOf(small, ({ bytes }) => bytes) < reserveLineOf(moment);
  return isHarmless ? growing.filter((command) => !small.includes(command)) : growing;
}

/** Above the urgent line, so that a job which has had its turn gives way before a smaller one. */
const lastJobLineOf = ({ floorBytes }: Moment): number => floorBytes / 3;

/** The memory left below which a job is to blame, given what it has taken since the floor. */
function jobLineOf(moment: Moment, { bytes }: Sized, takenBytes: number): number {
  const { floorBytes } = moment;
  if (takenBytes < smallBytesOf(moment)) return 0;
  if (!isSmallJob(moment, bytes)) return floorBytes;
  return takenBytes < reserveLineOf(moment) ? lastJobLineOf(moment) : reserveLineOf(moment);
}

export class BrakeRules {
  private readonly growth = new Growth();
  private readonly paused = new Map<string, Paused>();
  /** They have had their turn, and are paused only at the end of the reserve. */
  private readonly inReserve = new Set<string>();
  private quietUntil = 0;
  private urgentSince?: number;

  /** What to do after this look. */
  decide(moment: Moment, commands: Candidate[], patience: Patience): Order[] {
    this.forgetGone(commands);
    if (moment.leftBytes >= 2 * moment.floorBytes) this.inReserve.clear();
    const isUrgent = isUrgentAt(moment);
    this.urgentSince = isUrgent ? (this.urgentSince ?? moment.at) : undefined;
    const rates = this.growth.measure(moment, commands);
    const growing = commands.filter(({ key }) => rates.has(key) && !this.paused.has(key));
    const [jobs, others] = [growing.filter(({ job }) => job), growing.filter(({ job }) => !job)];
    const pauses = [
      ...this.findPauses(moment, others, rates),
      ...jobs.flatMap((job) => this.judgeJob(moment, job, rates.get(job.key) as number, patience) ?? []),
    ];
    if (pauses.length > 0) this.quietUntil = moment.at + SETTLE_MS;
    // A paused job frees nothing, so it gets its turn before the reserve is gone.
    const isOutOfTime = ({ key, job }: Candidate): boolean =>
      this.paused.has(key) && !!job && !job.hasLargerRival && moment.leftBytes < reserveLineOf(moment);
    const pressed = commands.find(isOutOfTime);
    if (pressed) return [this.giveJobTurn(moment, pressed)];
    if (moment.at < this.quietUntil && !(isUrgent && pauses.length > 0)) return pauses;
    const next = this.afterPauses(moment, commands, patience, isUrgent);
    if (next[0] && next[0].action !== 'slice') this.quietUntil = moment.at + SETTLE_MS;
    return [...pauses, ...next];
  }

  /** Whether it is paused, or has been since there was last room. */
  holds(key: string): boolean {
    return this.paused.has(key) || this.inReserve.has(key);
  }

  /** For a command that runs again without an order. If it still grows, it is paused anew. */
  forget(key: string): void {
    this.paused.delete(key);
  }

  /** For a job that outlives a stop. What it still holds of the last memory counts against it if it grows on. */
  afterStop(key: string): void {
    this.paused.delete(key);
    this.inReserve.delete(key);
    this.growth.forgetFall();
  }

  /** For what is left of a paused command that has lost its first process. It stays paused. */
  passOn(key: string, heirKey: string): void {
    this.paused.set(heirKey, { ...this.stateOf(key) });
  }

  private findPauses(moment: Moment, growing: Candidate[], measured: Map<string, number>): Order[] {
    const rates = withoutSmall(moment, growing).map(({ key }) => [key, measured.get(key) as number] as const);
    const soonBytes = moment.leftBytes - LEAD_MS * sumOf(rates, ([, bytesPerMs]) => bytesPerMs);
    const lineOf = (key: string): number =>
      this.inReserve.has(key) ? reserveLineOf(moment) + stepOf(moment) : moment.floorBytes;
    return rates
      .filter(([key]) => soonBytes < lineOf(key))
      .sort(([, a], [, b]) => b - a)
      .map(([key, bytesPerMs]) => this.pause(moment, key, bytesPerMs));
  }

  /** Above the floor, no forecast counts against a job. */
  private judgeJob(moment: Moment, command: Candidate, bytesPerMs: number, patience: Patience): Order | undefined {
    const { key, bytes, job } = command;
    const jobLine = jobLineOf(moment, command, this.growth.takenBytes(moment, command));
    if (moment.leftBytes >= jobLine || bytes < patience.leastEndedBytes) return undefined;
    const hasHadTurn = this.inReserve.has(key);
    if (job?.hasElder && !hasHadTurn && moment.leftBytes >= reserveLineOf(moment))
      return this.pause(moment, key, bytesPerMs);
    const isSlow = (RIVAL_MS + JOB_LEAD_MS) * bytesPerMs < urgentLineOf(moment);
    if (job?.hasLargerRival && isSlow && moment.at - (this.urgentSince ?? moment.at) < RIVAL_MS) return undefined;
    const lastLine = job?.hasLargerRival ? urgentLineOf(moment) : hasHadTurn ? lastJobLineOf(moment) : jobLine;
    return moment.leftBytes - JOB_LEAD_MS * bytesPerMs < lastLine ? this.end(moment, key, bytesPerMs) : undefined;
  }

  /** It is ended only if it then grows, unless it grows too fast to be caught again. */
  private giveJobTurn(moment: Moment, command: Candidate): Order {
    const { bytesPerMs } = this.stateOf(command.key);
    const isTooFast = moment.leftBytes < moment.floorBytes && moment.leftBytes < JOB_LEAD_MS * bytesPerMs;
    return isTooFast ? this.end(moment, command.key, bytesPerMs) : this.resume(command, 'turn');
  }

  private afterPauses(moment: Moment, commands: Candidate[], patience: Patience, isUrgent: boolean): Order[] {
    const { at, leftBytes, floorBytes } = moment;
    const waiting = commands.filter(({ key }) => this.paused.has(key)).sort((a, b) => a.startedAt - b.startedAt);
    if (waiting.length === 0) return [];
    for (const command of waiting) this.learnFromSlice(command);
    const roomy = waiting.find(({ key }) => leftBytes - LEAD_MS * this.stateOf(key).bytesPerMs >= 2 * floorBytes);
    if (roomy) return [this.resume(roomy, 'room')];
    if (patience.isEnding) return [];

    const waitedMs = at - Math.min(...waiting.map(({ key }) => this.stateOf(key).since));
    // One that was paused far above the floor, only for its speed, has no need of another's memory yet.
    const isShort = leftBytes < 2 * floorBytes;
    const mayGiveBack = ({ key, bytes, isEndable }: Candidate): boolean =>
      !this.paused.has(key) && ((isEndable && isShort) || this.inReserve.has(key)) && bytes >= reserveLineOf(moment);
    const hasHope = commands.some(mayGiveBack) || waiting.some(({ job }) => job?.hasElder);
    if (!isUrgent && waitedMs < patience.othersMs && hasHope) return [];
    for (const command of waiting) {
      const turn = this.giveTurn(moment, command);
      if (turn) return [turn];
    }

    const weighed = waiting.map((one) => ({ ...one, bytes: patience.heldBytesOf?.(one.key) ?? one.bytes }));
    const victim = chooseVictim(weighed, Math.max(floorBytes, patience.leastEndedBytes));
    if (!victim) return this.callPerson(waiting);
    if (!isUrgent && waitedMs < patience.endAfterMs) return [];
    return [this.end(moment, victim.key, this.stateOf(victim.key).bytesPerMs)];
  }

  /** Nothing for a command that would use up the reserve at once. */
  private giveTurn(moment: Moment, command: Candidate): Order | undefined {
    if (command.job) return this.giveJobTurn(moment, command);
    const state = this.stateOf(command.key);
    const spareBytes = moment.leftBytes - reserveLineOf(moment);
    const msToLine = spareBytes / state.bytesPerMs;
    // What would otherwise be ended may overstep the line in its last slice: it may have stopped growing.
    const lastLine = command.isEndable ? urgentLineOf(moment) : reserveLineOf(moment);
    const isTooFast = (moment.leftBytes - lastLine) / state.bytesPerMs / 2 < SLICE_MS.least;
    if (spareBytes <= stepOf(moment) || isTooFast) return undefined;
    if (msToLine >= SAFE_RUN_MS) return this.resume(command, 'turn');
    const ms = Math.max(SLICE_MS.least, Math.min(SLICE_MS.most, msToLine / 2));
    state.slice = { ms, bytesBefore: command.bytes };
    return { action: 'slice', key: command.key, ms };
  }

  /** One quiet slice proves little, so the rate only halves. */
  private learnFromSlice({ key, bytes }: Candidate): void {
    const state = this.stateOf(key);
    if (!state.slice) return;
    state.bytesPerMs = Math.max((bytes - state.slice.bytesBefore) / state.slice.ms, state.bytesPerMs / 2);
    state.slice = undefined;
  }

  private pause({ at }: Moment, key: string, bytesPerMs: number): Order {
    this.paused.set(key, { since: at, bytesPerMs });
    return { action: 'pause', key };
  }

  private end({ leftBytes }: Moment, key: string, bytesPerMs: number): Order {
    this.paused.delete(key);
    return { action: 'end', key, withinMs: leftBytes / bytesPerMs / 2 };
  }

  private resume({ key }: Candidate, why: 'room' | 'turn'): Order {
    this.paused.delete(key);
    if (why === 'turn') this.inReserve.add(key);
    return { action: 'resume', key, why };
  }

  private callPerson(waiting: Candidate[]): Order[] {
    const untold = waiting.filter(({ key }) => !this.stateOf(key).hasCalledPerson);
    for (const { key } of untold) this.stateOf(key).hasCalledPerson = true;
    return untold.map(({ key }) => ({ action: 'call-person', key }));
  }

  private forgetGone(commands: Candidate[]): void {
    const living = new Set(commands.map(({ key }) => key));
    for (const key of this.paused.keys()) if (!living.has(key)) this.paused.delete(key);
    for (const key of this.inReserve) if (!living.has(key)) this.inReserve.delete(key);
  }

  private stateOf(key: string): Paused {
    return this.paused.get(key) as Paused;
  }
}

/** `waiting` has the oldest first. A small test is not given up for a large program that would only take its room too. */
function chooseVictim(waiting: Candidate[], leastBytes: number): Candidate | undefined {
  const mostBytes = (commands: Candidate[]): number => largest(commands, ({ bytes }) => bytes)?.bytes ?? 0;
  const endable = waiting.filter(({ isEndable, bytes }) => isEndable && bytes >= leastBytes);
  if (mostBytes(endable) < mostBytes(waiting) / 2) return undefined;
  return endable.findLast(({ bytes }) => bytes >= LIKE_SIZE * mostBytes(endable));
}
