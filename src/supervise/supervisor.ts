import { elapsedMs } from '../core/cadence.ts';
import { messageOf } from '../core/errors.ts';
import { namesOf } from '../core/process-names.ts';
import { formatDuration, MINUTE_MS, plural } from '../core/units.ts';
import type { Verdict } from '../core/verdict.ts';
import type { CloseResult } from '../sessions/close/execute.ts';
import { resultLines } from '../sessions/close/report.ts';
import type { UnitEvent } from './log.ts';
import {
  afterFailure,
  inOrderOfShedding,
  isShortOfMemory,
  nextToStart,
  type UnitWithState,
  whyNotYet,
} from './policy.ts';
import { freshState, type Outage, type States } from './state.ts';
import type { Settings, Unit } from './unit.ts';

/** All that the supervisor reads and does. */
export interface Effects {
  now(): number;
  verdict(): Verdict;
  isPaused(name: string): boolean;
  /** True once after each `supervise resume`. */
  takeResume(name: string): boolean;
  isAlive(instanceId: string): boolean;
  /** How its process ended. */
  exitOf(name: string): Promise<{ text: string; isSuccess: boolean }>;
  /** Its client has ended its turn, or waits for the person's answer. */
  isAtRest(instanceId: string): Promise<boolean>;
  /** 0 when none is pending. */
  lastMessageAt(unit: Unit): number;
  /** Frees its pane for a start. Returns what it has left running, if a start would repeat that. */
  vacate(unit: Unit): Promise<string | undefined>;
  /** The instance id of a process that an earlier supervisor started, and that still runs. */
  findRunning(name: string): Promise<string | undefined>;
  /** 0 when there has been none. */
  lastHeartbeatAt(unit: Unit): number;
  /** Why not yet, or nothing once admitted. */
  admit(unit: Unit): Promise<string | undefined>;
  /** Returns the instance id of its process, unless that has already ended. */
  start(unit: Unit, down: Outage | undefined): Promise<string | undefined>;
  /** What would be lost if it were ended for this reason, in words. */
  lossFrom(unit: Unit, instanceId: string, reason: 'hung' | 'shed'): Promise<string | undefined>;
  /** Ends the process as `sessions close` would. If it has died, ends the disposable processes that it left. */
  stop(name: string, instanceId: string): Promise<CloseResult>;
  save(states: States): void;
  report(name: string, event: UnitEvent, text: string): void;
}

/** A check that comes this much too late means that the machine slept, and the agents with it. */
const SLEEP_MS = 2 * MINUTE_MS;

const HELD = { hung: 'silent, but not restarted', shed: 'not shed', down: 'down, but not restarted' };
const AT_REST = 'it waits for you';

/** Decides which unit to start, restart or shed. */
export class Supervisor {
  private checkedAt: number | undefined;
  private startedAt = Number.NEGATIVE_INFINITY;
  private shedAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly effects: Effects,
    private readonly states: States,
  ) {}

  /** One round: notes what has died or hung, then sheds or starts at most one unit. */
  async check(units: Unit[], settings: Settings): Promise<void> {
    const now = this.effects.now();
    const hasSlept = elapsedMs(this.checkedAt ?? now, now) > settings.checkEvery + SLEEP_MS;
    this.checkedAt = now;
    const all = units.map((unit) => ({ unit, state: this.states.get(unit.name) ?? freshState() }));
    for (const { unit, state } of all) this.states.set(unit.name, state);
    // Asked afresh at each step, since ending a process takes time.
    const isActive = ({ unit }: UnitWithState): boolean => !this.effects.isPaused(unit.name);
    try {
      for (const one of all) {
        if (hasSlept) one.state.watchedSince = now;
        if (isActive(one)) await this.examine(one, settings);
      }
      await this.shedOne(all.filter(isActive), settings);
      await this.startOne(all.filter(isActive), settings);
    } finally {
      this.effects.save(this.states);
    }
  }

  private async examine(one: UnitWithState, settings: Settings): Promise<void> {
    const { unit, state } = one;
    const isResumed = this.effects.takeResume(unit.name);
    if (state.phase === 'waiting' && !state.instanceId) {
      const instanceId = await this.effects.findRunning(unit.name);
      if (instanceId) this.markRunning(one, instanceId, 'adopted', 'as it was already running');
    }
    if (isResumed) Object.assign(state, { failures: 0, watchedSince: this.effects.now() });
    if (isResumed && state.phase === 'running') state.heldBy = undefined;
    if (state.phase === 'finished' && (isResumed || this.isWantedAgain(one))) state.phase = 'waiting';
    if (state.phase === 'running') {
      if (state.instanceId && this.effects.isAlive(state.instanceId)) await this.checkHeartbeat(one, settings);
      else await this.noteExit(one, settings);
    } else if (state.instanceId) {
      const lines = await this.endProcess(one);
      if (!state.instanceId && lines.length > 0) this.effects.report(unit.name, 'stopped', lines.join('. '));
    }
    if (isResumed && (state.phase === 'waiting' || state.phase === 'gave-up')) {
      Object.assign(state, { phase: 'waiting', failures: 0, notBefore: undefined });
    }
  }

  /** A start gives it its whole task anew. So once it has finished, that takes the person's word or a new message. */
  private isWantedAgain({ unit, state }: UnitWithState): boolean {
    return unit.isRepeatable || this.effects.lastMessageAt(unit) > (state.startedAt ?? 0);
  }

  private async hasFinishedItsTurn(one: UnitWithState): Promise<boolean> {
    return !this.isWantedAgain(one) && !!one.state.instanceId && this.effects.isAtRest(one.state.instanceId);
  }

  /** It had finished its turn when it was last seen, so a reboot or a kill has cut nothing short. */
  private wasAtRest({ unit, state }: UnitWithState): boolean {
    const silentMs = this.effects.now() - this.effects.lastHeartbeatAt(unit);
    return state.heldBy === `${HELD.hung}: ${AT_REST}` && silentMs >= unit.staleAfterMs;
  }

  private async noteExit(one: UnitWithState, settings: Settings): Promise<void> {
    const { text, isSuccess } = await this.effects.exitOf(one.unit.name);
    if (!(isSuccess || this.wasAtRest(one)) || this.isWantedAgain(one)) return this.fail(one, 'exited', text, settings);
    const down = { reason: 'finished', text, at: this.effects.now() };
    Object.assign(one.state, { phase: 'finished', down, failures: 0, heldBy: undefined });
    this.effects.report(one.unit.name, 'finished', [text, ...(await this.endProcess(one))].join('. '));
  }

  private async checkHeartbeat(one: UnitWithState, settings: Settings): Promise<void> {
    const { unit, state } = one;
    const now = this.effects.now();
    const silentMs = now - Math.max(this.effects.lastHeartbeatAt(unit), state.watchedSince ?? 0);
    state.staleChecks = unit.staleAfterMs > 0 && silentMs >= unit.staleAfterMs ? state.staleChecks + 1 : 0;
    if (state.staleChecks === 0 && !isShortOfMemory(this.effects.verdict(), settings)) state.heldBy = undefined;
    // A check can fall between two steps of a script, so one that follows a sign of life decides nothing.
    const wasHeld = state.heldBy?.startsWith(HELD.hung);
    if (state.staleChecks < settings.staleChecks || (await this.isHeld(one, 'hung')) || wasHeld) return;
    await this.fail(one, 'hung', `it hung: no heartbeat for ${formatDuration(silentMs)}`, settings);
  }

  /** Whether ending it would lose work. That is reported once. */
  private async isHeld(one: UnitWithState, reason: 'hung' | 'shed'): Promise<boolean> {
    const { unit, state } = one;
    const loss =
      reason === 'hung' && (await this.hasFinishedItsTurn(one))
        ? AT_REST
        : state.instanceId && (await this.effects.lossFrom(unit, state.instanceId, reason));
    const heldBy = loss && `${HELD[reason]}: ${loss}`;
    if (heldBy && !state.heldBy) this.effects.report(unit.name, 'held', heldBy);
    state.heldBy = heldBy;
    return !!heldBy;
  }

  private async fail(one: UnitWithState, reason: Outage['reason'], text: string, settings: Settings): Promise<void> {
    const { unit, state } = one;
    Object.assign(state, afterFailure(state, { reason, text, at: this.effects.now() }, settings));
    this.effects.report(unit.name, reason, [text, ...(await this.endProcess(one))].join('. '));
    if (state.phase !== 'gave-up') return;
    this.effects.report(
      unit.name,
      'gave-up',
      `gave up after ${plural(state.failures, 'failure')} in a row; last, ${text}`,
    );
  }

  /** Returns what ended and what was spared, in words. */
  private async endProcess({ unit, state }: UnitWithState): Promise<string[]> {
    if (!state.instanceId) return [];
    // Should we be killed now, the next supervisor must not take this for a crash.
    this.effects.save(this.states);
    const result = await this.effects.stop(unit.name, state.instanceId);
    if (state.down) state.down.spared = namesOf(result.spared.map(({ process }) => process)) || undefined;
    if (!this.effects.isAlive(state.instanceId)) state.instanceId = undefined;
    return resultLines(result);
  }

  private async shedOne(all: UnitWithState[], settings: Settings): Promise<void> {
    const at = this.effects.now();
    if (elapsedMs(this.shedAt, at) < settings.shedGap || !isShortOfMemory(this.effects.verdict(), settings)) return;
    for (const one of inOrderOfShedding(all)) {
      const phase = (await this.hasFinishedItsTurn(one)) ? 'finished' : 'shed';
      if (await this.isHeld(one, 'shed')) continue;
      const text = 'it was stopped to free memory';
      Object.assign(one.state, { phase, down: { reason: 'shed', text, at } });
      this.effects.report(one.unit.name, 'shed', [text, ...(await this.endProcess(one))].join('. '));
      this.shedAt = this.effects.now();
      return;
    }
  }

  private async startOne(all: UnitWithState[], settings: Settings): Promise<void> {
    const now = this.effects.now();
    const verdict = this.effects.verdict();
    const down = all.filter(({ state }) => state.phase === 'waiting' || state.phase === 'shed');
    for (const one of down) one.state.heldBy = whyNotYet(one, verdict, settings, now) ?? (await this.vacate(one));
    const one = nextToStart(down.filter(({ state }) => !state.heldBy));
    if (!one || elapsedMs(this.startedAt, now) < settings.startGap) return;

    const { unit, state } = one;
    state.heldBy = await this.effects.admit(unit);
    // `supervise stop` may have come while it waited for the gate.
    if (state.heldBy || this.effects.isPaused(unit.name)) return;
    try {
      // An agent that has never run has nothing to recover from.
      const cause = state.startedAt === undefined ? undefined : state.down;
      const instanceId = await this.effects.start(unit, cause);
      if (cause) state.restarts += 1;
      this.markRunning(
        one,
        instanceId,
        cause ? 'restarted' : 'started',
        cause ? `because ${cause.text}` : 'for the first time',
      );
      this.startedAt = this.effects.now();
    } catch (error) {
      await this.fail(one, 'start-failed', `it could not start: ${messageOf(error)}`, settings);
    }
  }

  /** What it waits for is reported once. */
  private async vacate({ unit, state }: UnitWithState): Promise<string | undefined> {
    const left = await this.effects.vacate(unit).catch((error) => messageOf(error));
    const heldBy = left && `${HELD.down}: ${left}`;
    if (heldBy && !state.heldBy?.startsWith(HELD.down)) this.effects.report(unit.name, 'held', heldBy);
    return heldBy;
  }

  private markRunning(
    { unit, state }: UnitWithState,
    instanceId: string | undefined,
    event: UnitEvent,
    text: string,
  ): void {
    const now = this.effects.now();
    const cleared = { staleChecks: 0, notBefore: undefined, heldBy: undefined };
    Object.assign(state, { phase: 'running', instanceId, startedAt: now, watchedSince: now, ...cleared });
    this.effects.report(unit.name, event, text);
  }
}
