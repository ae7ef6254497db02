import { elapsedMs } from '../core/cadence.ts';
import { messageOf } from '../core/errors.ts';
import { once } from '../core/once.ts';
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
import { freshState, type Outage, type States, type UnitState } from './state.ts';
import { markOf, type Settings, type Unit } from './unit.ts';

/** What one scan of the processes says about a unit that runs. */
interface Look {
  /** Its client has ended its turn, or waits for the person's answer. */
  isAtRest(): Promise<boolean>;
  /** What would be lost if it were ended for this reason, in words. */
  lossFrom(reason: 'hung' | 'shed'): Promise<string | undefined>;
}

/** All that the supervisor reads and does. */
export interface Effects {
  now(): number;
  verdict(): Verdict;
  isPaused(name: string): boolean;
  /** True once after each `supervise resume`. */
  takeResume(name: string): boolean;
  isAlive(instanceId: string): boolean;
  hasLostPane(name: string): boolean;
  /** How its process ended. */
  exitOf(name: string): Promise<{ text: string; isSuccess: boolean }>;
  /** Scans at the first question. */
  look(unit: Unit, instanceId: string): Look;
  /** 0 when none is pending. */
  lastMessageAt(unit: Unit): number;
  messageMarks(unit: Unit): string[];
  /** Throws when tmux does not answer. */
  closeEmptyPanes(): Promise<void>;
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
  /** Ends the process as `sessions close` would. If it has died, ends the disposable processes that it left. */
  stop(name: string, instanceId: string): Promise<CloseResult>;
  save(states: States): void;
  report(name: string, event: UnitEvent, text: string): void;
}

/** A check that comes this much too late means that the machine slept, and the agents with it. */
const SLEEP_MS = 2 * MINUTE_MS;

const HELD = { hung: 'silent, but not restarted', shed: 'not shed', down: 'down, but not restarted' };
const AT_REST = 'it waits for you';
const UNSEEN_END = { text: 'it outlived its tmux pane, so how it ended is not known', isSuccess: true };

/** A process goes on writing the heartbeat that it was started with, whatever its entry says now. */
function asStarted(unit: Unit, { phase, startedAt, entry }: UnitState): Unit {
  if (phase !== 'running') return unit;
  return { ...unit, startedAt, heartbeats: [...new Set([...unit.heartbeats, ...(entry?.heartbeats ?? [])])] };
}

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
    const all = units.map((unit) => ({ unit, state: this.states.get(unit.name) ?? this.firstState(unit, units) }));
    for (const { unit, state } of all) this.states.set(unit.name, state);
    // Asked afresh at each step, since ending a process takes time.
    const isActive = ({ unit }: UnitWithState): boolean => !this.effects.isPaused(unit.name);
    try {
      for (const one of all) {
        if (hasSlept) one.state.watchedSince = now;
        const look = this.look(one);
        await this.observe(one, look, settings);
        if (isActive(one)) await this.examine(one, look, settings);
      }
      await this.shedOne(all.filter(isActive), settings);
      await this.startOne(all.filter(isActive), units, settings);
    } finally {
      this.effects.save(this.states);
    }
  }

  private look({ unit, state }: UnitWithState): Look {
    return this.effects.look(asStarted(unit, state), state.instanceId ?? '');
  }

  private lastHeartbeatAt({ unit, state }: UnitWithState): number {
    return this.effects.lastHeartbeatAt(asStarted(unit, state));
  }

  private isAlive({ instanceId }: UnitState): boolean {
    return !!instanceId && this.effects.isAlive(instanceId);
  }

  /** The names and states of entries that did the same work and have left the config, as by a change of name. */
  private formerSelves(unit: Unit, units: Unit[]): [string, UnitState][] {
    const isListed = (name: string): boolean => units.some((other) => other.name === name);
    return [...this.states].filter(([name, { entry }]) => !isListed(name) && entry?.mark === markOf(unit));
  }

  private firstState(unit: Unit, units: Unit[]): UnitState {
    const [name, former] =
      this.formerSelves(unit, units).find(([, state]) => state.phase === 'finished' || this.isAlive(state)) ?? [];
    if (!former || unit.isRepeatable) return freshState();
    const down = { reason: 'finished', text: `its task was given to ${name}`, at: this.effects.now() } as const;
    this.effects.report(unit.name, 'finished', down.text);
    return { ...freshState(), phase: 'finished', down, startedAt: former.startedAt, given: former.given };
  }

  /** What cannot be learnt later, and so is noted during a pause too. */
  private async observe(one: UnitWithState, look: Look, settings: Settings): Promise<void> {
    const { unit, state } = one;
    if (state.given?.length) {
      const pending = new Set(this.effects.messageMarks(unit));
      state.given = state.given.filter((mark) => pending.has(mark));
    }
    if (state.phase !== 'running') return;
    if (this.effects.hasLostPane(unit.name) && this.isAlive(state))
      state.checksWithoutPane = (state.checksWithoutPane ?? 0) + 1;
    const beatAt = this.lastHeartbeatAt(one);
    if (beatAt >= (state.restedAt ?? 0)) state.restedAt = undefined;
    const hasGoneQuiet = beatAt > 0 && this.effects.now() - beatAt >= settings.checkEvery;
    if (hasGoneQuiet && !state.restedAt && unit.agent && this.isAlive(state)) await this.hasFinishedItsTurn(one, look);
  }

  private async examine(one: UnitWithState, look: Look, settings: Settings): Promise<void> {
    const { unit, state } = one;
    const isResumed = this.effects.takeResume(unit.name);
    if ((state.phase === 'waiting' || state.phase === 'running') && !state.instanceId) {
      const instanceId = await this.effects.findRunning(unit.name);
      if (instanceId) this.markRunning(one, instanceId, 'adopted', 'as it was already running');
    }
    if (isResumed) Object.assign(state, { failures: 0, watchedSince: this.effects.now() });
    if (isResumed && state.phase === 'running') Object.assign(state, { heldBy: undefined, restedAt: undefined });
    if (state.phase === 'finished' && (isResumed || this.isWantedAgain(one))) state.phase = 'waiting';
    if (state.phase === 'running') {
      if (this.isAlive(state)) await this.checkHeartbeat(one, look, settings);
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
    if (unit.isRepeatable) return true;
    if (this.effects.lastMessageAt(unit) <= (state.startedAt ?? 0)) return false;
    const given = new Set(state.given);
    return this.effects.messageMarks(unit).some((mark) => !given.has(mark));
  }

  /** That is noted, since a reboot or a kill then cuts nothing short. */
  private async hasFinishedItsTurn(one: UnitWithState, look: Look): Promise<boolean> {
    const at = this.effects.now();
    const isAtRest = !this.isWantedAgain(one) && (await look.isAtRest());
    if (this.isAlive(one.state)) one.state.restedAt = isAtRest ? at : undefined;
    return isAtRest;
  }

  private async noteExit(one: UnitWithState, settings: Settings): Promise<void> {
    // One check may only have seen it leave. Without a pane nobody learns its exit code, so it may well have finished.
    const ranOn = (one.state.checksWithoutPane ?? 0) > 1;
    const { text, isSuccess } = ranOn ? UNSEEN_END : await this.effects.exitOf(one.unit.name);
    if (!(isSuccess || one.state.restedAt) || this.isWantedAgain(one)) return this.fail(one, 'exited', text, settings);
    const down = { reason: 'finished', text, at: this.effects.now() };
    Object.assign(one.state, { phase: 'finished', down, failures: 0, heldBy: undefined });
    this.effects.report(one.unit.name, 'finished', [text, ...(await this.endProcess(one))].join('. '));
  }

  private async checkHeartbeat(one: UnitWithState, look: Look, settings: Settings): Promise<void> {
    const { unit, state } = one;
    const now = this.effects.now();
    const silentMs = now - Math.max(this.lastHeartbeatAt(one), state.watchedSince ?? 0);
    state.staleChecks = unit.staleAfterMs > 0 && silentMs >= unit.staleAfterMs ? state.staleChecks + 1 : 0;
    if (state.staleChecks === 0 && !isShortOfMemory(this.effects.verdict(), settings)) state.heldBy = undefined;
    // A check can fall between two steps of a script, so one that follows a sign of life decides nothing.
    const { showedLife } = state;
    const isStale = state.staleChecks >= settings.staleChecks;
    state.showedLife = isStale && (await this.isHeld(one, look, 'hung'));
    if (!isStale || state.showedLife || showedLife) return;
    await this.fail(one, 'hung', `it hung: no heartbeat for ${formatDuration(silentMs)}`, settings);
  }

  /** Whether it must be left as it is. Work that would be lost is reported once. */
  private async isHeld(one: UnitWithState, look: Look, reason: 'hung' | 'shed'): Promise<boolean> {
    const { unit, state } = one;
    const loss =
      reason === 'hung' && (await this.hasFinishedItsTurn(one, look)) ? AT_REST : await look.lossFrom(reason);
    const heldBy = loss && `${HELD[reason]}: ${loss}`;
    if (heldBy && !state.heldBy) this.effects.report(unit.name, 'held', heldBy);
    state.heldBy = heldBy;
    // While we looked it may have been paused, or have finished its task, which the next check finds out.
    return !!heldBy || this.effects.isPaused(unit.name) || !this.isAlive(state);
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
      const look = this.look(one);
      const phase = (await this.hasFinishedItsTurn(one, look)) ? 'finished' : 'shed';
      if (await this.isHeld(one, look, 'shed')) continue;
      const text = 'it was stopped to free memory';
      Object.assign(one.state, { phase, down: { reason: 'shed', text, at } });
      this.effects.report(one.unit.name, 'shed', [text, ...(await this.endProcess(one))].join('. '));
      this.shedAt = this.effects.now();
      return;
    }
  }

  private async startOne(all: UnitWithState[], units: Unit[], settings: Settings): Promise<void> {
    const now = this.effects.now();
    const verdict = this.effects.verdict();
    const down = all.filter(({ state }) => state.phase === 'waiting' || state.phase === 'shed');
    const closeEmptyPanes = once(() => this.effects.closeEmptyPanes());
    for (const one of down) {
      one.state.heldBy = whyNotYet(one, verdict, settings, now) ?? (await this.vacate(one, units, closeEmptyPanes));
    }
    const one = nextToStart(down.filter(({ state }) => !state.heldBy));
    if (!one || elapsedMs(this.startedAt, now) < settings.startGap) return;

    const { unit, state } = one;
    state.heldBy = await this.effects.admit(unit);
    // `supervise stop` may have come while it waited for the gate.
    if (state.heldBy || this.effects.isPaused(unit.name)) return;
    try {
      // An agent that has never run has nothing to recover from.
      const cause = state.startedAt === undefined ? undefined : state.down;
      const entry = { mark: markOf(unit), heartbeats: unit.heartbeats.slice(1) };
      const before = { startedAt: this.effects.now(), given: this.effects.messageMarks(unit), entry };
      // Should we be killed now, the next supervisor must ask how this start went.
      this.effects.save(new Map(this.states).set(unit.name, { ...freshState(), ...before, phase: 'running' }));
      const instanceId = await this.effects.start(unit, cause);
      if (cause) state.restarts += 1;
      this.markRunning(
        one,
        instanceId,
        cause ? 'restarted' : 'started',
        cause ? `because ${cause.text}` : 'for the first time',
      );
      Object.assign(state, before);
      this.startedAt = this.effects.now();
    } catch (error) {
      await this.fail(one, 'start-failed', `it could not start: ${messageOf(error)}`, settings);
    }
  }

  /** What it waits for is reported once. */
  private async vacate(
    { unit, state }: UnitWithState,
    units: Unit[],
    closeEmptyPanes: () => Promise<void>,
  ): Promise<string | undefined> {
    const [former] = this.formerSelves(unit, units).find(([, other]) => this.isAlive(other)) ?? [];
    const left = former
      ? `it still runs as ${former}`
      : await closeEmptyPanes()
          .then(() => this.effects.vacate(unit))
          .catch((error) => messageOf(error));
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
    const cleared = {
      staleChecks: 0,
      notBefore: undefined,
      heldBy: undefined,
      restedAt: undefined,
      checksWithoutPane: 0,
    };
    Object.assign(state, { phase: 'running', instanceId, startedAt: now, watchedSince: now, ...cleared });
    this.effects.report(unit.name, event, text);
  }
}
