// One unit during one check: how it goes from running to hung, finished or shed, and back.
import { messageOf } from '../core/errors.ts';
import { namesOf } from '../core/process-names.ts';
import { formatDuration, MINUTE_MS, plural } from '../core/units.ts';
import { resultLines } from '../sessions/close/report.ts';
import type { Effects, Look } from './effects.ts';
import type { UnitEvent } from './log.ts';
import { afterFailure, isShortOfMemory } from './policy.ts';
import { freshState, type Outage, type States, type UnitState } from './state.ts';
import { markOf, type Settings, type Unit } from './unit.ts';

/** After a start or the end of a turn, what takes longer than this to show is left to the checks. */
const NEWS_MS = MINUTE_MS;

const HELD = { hung: 'silent, but not restarted', shed: 'not shed', down: 'down, but not restarted' };
const WAITS = 'it waits for you';
const UNSEEN_END = { text: 'it outlived its tmux pane, so how it ended is not known', isSuccess: true };

export class SupervisedUnit {
  constructor(
    readonly unit: Unit,
    readonly state: UnitState,
    private readonly settings: Settings,
    private readonly effects: Effects,
    private readonly allStates: States,
  ) {}

  isPaused(): boolean {
    return this.effects.isPaused(this.unit.name);
  }

  /** Notes whether it has died, finished or hung. */
  async check(): Promise<void> {
    const { unit, state, effects } = this;
    const look = this.look();
    await this.observe(look);
    if (this.isPaused()) return;
    const isResumed = effects.takeResume(unit.name);
    if ((state.phase === 'waiting' || state.phase === 'running') && !state.instanceId) {
      const instanceId = await effects.findRunning(unit.name);
      if (instanceId) this.markRunning(instanceId, 'adopted', 'as it was already running');
    }
    if (isResumed) Object.assign(state, { failures: 0, watchedSince: effects.now() });
    if (isResumed && state.phase === 'running') state.heldBy = undefined;
    if (state.phase === 'finished' && (isResumed || this.isWantedAgain())) state.phase = 'waiting';
    if (state.phase === 'running') {
      await (this.isAlive() ? this.checkHeartbeat(look) : this.noteExit());
    } else if (state.instanceId) {
      const lines = await this.endProcess();
      if (!state.instanceId && lines.length > 0) this.report('stopped', ...lines);
    }
    if (isResumed && (state.phase === 'waiting' || state.phase === 'gave-up')) {
      Object.assign(state, { phase: 'waiting', failures: 0, notBefore: undefined });
    }
  }

  /** Between checks: finds a new client's transcript, and what a turn has left running. Returns whether it looked. */
  async glance(): Promise<boolean> {
    const { unit, state, effects } = this;
    if (!unit.agent || unit.isRepeatable || state.phase !== 'running') return false;
    const newsAt = state.turn ? this.newsAt() : (state.startedAt ?? 0);
    if (this.isKnownDone() || effects.now() - newsAt > NEWS_MS || !this.isAlive()) return false;
    await this.noteTurn(this.look());
    return true;
  }

  /** False if it must be left as it is. */
  async shed(): Promise<boolean> {
    const look = this.look();
    await this.noteTurn(look);
    const phase = this.hasFinished() && !this.isWantedAgain() ? 'finished' : 'shed';
    if (this.isHeld('shed', await look.lossFrom('shed'))) return false;
    const text = 'it was stopped to free memory';
    Object.assign(this.state, { phase, down: { reason: 'shed', text, at: this.effects.now() } });
    this.report('shed', text, ...(await this.endProcess()));
    return true;
  }

  /** What keeps it down, if anything, is reported once. */
  waitFor(obstacle: string | undefined): void {
    const heldBy = obstacle && `${HELD.down}: ${obstacle}`;
    if (heldBy && !this.state.heldBy?.startsWith(HELD.down)) this.report('held', heldBy);
    this.state.heldBy = heldBy;
  }

  /** False if it was not admitted, or could not start. */
  async start(): Promise<boolean> {
    const { unit, state, effects } = this;
    state.heldBy = await effects.admit(unit);
    // `supervise stop` may have come while it waited for the gate.
    if (state.heldBy || this.isPaused()) return false;
    try {
      // An agent that has never run has nothing to recover from.
      const cause = state.startedAt === undefined ? undefined : state.down;
      const entry = { mark: markOf(unit), heartbeats: unit.heartbeats.slice(1) };
      const before = { startedAt: effects.now(), given: effects.messageMarks(unit), entry };
      // Should we be killed now, the next supervisor must ask how this start went.
      effects.save(new Map(this.allStates).set(unit.name, { ...freshState(), ...before, phase: 'running' }));
      const instanceId = await effects.start(unit, cause);
      if (cause) state.restarts += 1;
      this.markRunning(
        instanceId,
        cause ? 'restarted' : 'started',
        cause ? `because ${cause.text}` : 'for the first time',
      );
      Object.assign(state, before);
      return true;
    } catch (error) {
      await this.fail('start-failed', `it could not start: ${messageOf(error)}`);
      return false;
    }
  }

  private report(event: UnitEvent, ...sentences: string[]): void {
    this.effects.report(this.unit.name, event, sentences.join('. '));
  }

  private isAlive(): boolean {
    return !!this.state.instanceId && this.effects.isAlive(this.state.instanceId);
  }

  /** A process goes on writing the heartbeat that it was started with, whatever its entry says now. */
  private asStarted(): Unit {
    const { startedAt, entry } = this.state;
    return {
      ...this.unit,
      startedAt,
      heartbeats: [...new Set([...this.unit.heartbeats, ...(entry?.heartbeats ?? [])])],
    };
  }

  private look(): Look {
    return this.effects.look(this.asStarted(), this.state.instanceId ?? '');
  }

  /** What cannot be learnt later, and so is noted during a pause too. */
  private async observe(look: Look): Promise<void> {
    const { unit, state, effects } = this;
    if (state.given?.length) {
      const pending = new Set(effects.messageMarks(unit));
      state.given = state.given.filter((mark) => pending.has(mark));
    }
    if (state.phase !== 'running') return;
    const hasLostPane = effects.hasLostPane(unit.name);
    if (!this.isAlive()) return;
    if (hasLostPane) state.checksWithoutPane = (state.checksWithoutPane ?? 0) + 1;
    if (!this.isKnownDone()) await this.noteTurn(look);
  }

  /** A client is at rest before it has begun too, and then has no step to show. */
  private isKnownDone(): boolean {
    const { turn } = this.state;
    return !!turn?.isDone && !!this.effects.lastStepIn(turn) && this.newsAt() < turn.at;
  }

  /** A start gives it its whole task anew. So once it has finished, that takes the person's word or a new message. */
  private isWantedAgain(): boolean {
    const { unit, state, effects } = this;
    if (unit.isRepeatable) return true;
    if (effects.lastMessageAt(unit) <= (state.startedAt ?? 0)) return false;
    const given = new Set(state.given);
    return effects.messageMarks(unit).some((mark) => !given.has(mark));
  }

  /** When a turn last ended, or may have begun where the noted transcripts would not show it. */
  private newsAt(): number {
    const { state, effects } = this;
    const step = state.turn && effects.lastStepIn(state.turn);
    if (step && !state.turn?.isDone) return step.isComplete ? step.at : 0;
    const startedAt = step ? 0 : (state.startedAt ?? 0);
    return Math.max(step?.at ?? 0, startedAt, effects.lastHeartbeatAt(this.asStarted()));
  }

  private async noteTurn(look: Look): Promise<void> {
    const { unit, state, effects } = this;
    if (!unit.agent || unit.isRepeatable) return;
    const note = await look.noteTurn(state.turn, effects.now());
    if (this.isAlive()) state.turn = note;
  }

  /** Once its task is done, a reboot or a kill cuts nothing short. */
  private hasFinished(): boolean {
    return !!this.state.turn && this.effects.hasFinished(this.state.turn);
  }

  private async noteExit(): Promise<void> {
    const { unit, state, effects } = this;
    // One check may only have seen it leave. Without a pane nobody learns its exit code, so it may well have finished.
    const ranOn = (state.checksWithoutPane ?? 0) > 1;
    const { text, isSuccess } = ranOn ? UNSEEN_END : await effects.exitOf(unit.name);
    if (!(isSuccess || this.hasFinished()) || this.isWantedAgain()) return this.fail('exited', text);
    const down = { reason: 'finished', text, at: effects.now() };
    Object.assign(state, { phase: 'finished', down, failures: 0, heldBy: undefined });
    this.report('finished', text, ...(await this.endProcess()));
  }

  private async checkHeartbeat(look: Look): Promise<void> {
    const { unit, state, settings, effects } = this;
    const silentMs = effects.now() - Math.max(effects.lastHeartbeatAt(this.asStarted()), state.watchedSince ?? 0);
    state.staleChecks = unit.staleAfterMs > 0 && silentMs >= unit.staleAfterMs ? state.staleChecks + 1 : 0;
    if (state.staleChecks === 0 && !isShortOfMemory(effects.verdict(), settings)) state.heldBy = undefined;
    // A check can fall between two steps of a script, so one that follows a sign of life decides nothing.
    const { showedLife } = state;
    const isStale = state.staleChecks >= settings.staleChecks;
    state.showedLife = isStale && this.isHeld('hung', await this.whyNoHang(look));
    if (!isStale || state.showedLife || showedLife) return;
    await this.fail('hung', `it hung: no heartbeat for ${formatDuration(silentMs)}`);
  }

  private async whyNoHang(look: Look): Promise<string | undefined> {
    return !this.isWantedAgain() && (await look.isAtRest()) ? WAITS : look.lossFrom('hung');
  }

  /** Whether it must be left as it is. Work that would be lost is reported once. */
  private isHeld(reason: 'hung' | 'shed', loss: string | undefined): boolean {
    const heldBy = loss && `${HELD[reason]}: ${loss}`;
    const hasStoppedWaiting = !!this.state.heldBy?.endsWith(WAITS) && loss !== WAITS;
    if (heldBy && (!this.state.heldBy || hasStoppedWaiting)) this.report('held', heldBy);
    this.state.heldBy = heldBy;
    // While we looked it may have been paused, or have finished its task, which the next check finds out.
    return !!heldBy || this.isPaused() || !this.isAlive();
  }

  private async fail(reason: Outage['reason'], text: string): Promise<void> {
    const { state } = this;
    Object.assign(state, afterFailure(state, { reason, text, at: this.effects.now() }, this.settings));
    this.report(reason, text, ...(await this.endProcess()));
    if (state.phase === 'gave-up')
      this.report('gave-up', `gave up after ${plural(state.failures, 'failure')} in a row; last, ${text}`);
  }

  /** Returns what ended and what was spared, in words. */
  private async endProcess(): Promise<string[]> {
    const { unit, state, effects } = this;
    if (!state.instanceId) return [];
    // Should we be killed now, the next supervisor must not take this for a crash.
    effects.save(this.allStates);
    const result = await effects.stop(unit.name, state.instanceId);
    if (state.down) state.down.spared = namesOf(result.spared.map(({ process }) => process)) || undefined;
    if (!this.isAlive()) state.instanceId = undefined;
    return resultLines(result);
  }

  private markRunning(instanceId: string | undefined, event: UnitEvent, text: string): void {
    const now = this.effects.now();
    const cleared = {
      staleChecks: 0,
      checksWithoutPane: 0,
      notBefore: undefined,
      heldBy: undefined,
      turn: undefined,
    };
    Object.assign(this.state, { phase: 'running', instanceId, startedAt: now, watchedSince: now, ...cleared });
    this.report(event, text);
  }
}
