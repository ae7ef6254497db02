import { elapsedMs } from '../core/cadence.ts';
import { messageOf } from '../core/errors.ts';
import { once } from '../core/once.ts';
import { MINUTE_MS } from '../core/units.ts';
import type { Effects } from './effects.ts';
import { inOrderOfShedding, isShortOfMemory, nextToStart, whyNotYet } from './policy.ts';
import { freshState, type States, type UnitState } from './state.ts';
import { SupervisedUnit } from './supervised-unit.ts';
import { markOf, type Settings, type Unit } from './unit.ts';

/** A check that comes this much too late means that the machine slept, and the agents with it. */
const SLEEP_MS = 2 * MINUTE_MS;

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
    const all: SupervisedUnit[] = [];
    for (const unit of units) {
      const state = this.states.get(unit.name) ?? freshState();
      if (state.startedAt === undefined && state.phase === 'waiting' && !this.effects.isPaused(unit.name))
        await this.inheritFinish(unit, state, units);
      this.states.set(unit.name, state);
      all.push(new SupervisedUnit(unit, state, settings, this.effects, this.states));
    }
    // Asked afresh at each step, since ending a process takes time.
    const active = (): SupervisedUnit[] => all.filter((one) => !one.isPaused());
    try {
      for (const one of all) {
        if (hasSlept) one.state.watchedSince = now;
        await one.check();
      }
      await this.shedOne(active(), settings);
      await this.startOne(active(), units, settings);
    } finally {
      this.effects.save(this.states);
    }
  }

  /** Between two rounds. It decides nothing. */
  async glance(units: Unit[], settings: Settings): Promise<void> {
    for (const unit of units) {
      const state = this.states.get(unit.name);
      if (state && (await new SupervisedUnit(unit, state, settings, this.effects, this.states).glance()))
        this.effects.save(this.states);
    }
  }

  /** The entries that did the same work and have left the config, as by a change of name. */
  private formerSelves(unit: Unit, units: Unit[]): { name: string; state: UnitState; isAlive: boolean }[] {
    return [...this.states]
      .filter(([name, { entry }]) => !units.some((other) => other.name === name) && entry?.mark === markOf(unit))
      .map(([name, state]) => ({ name, state, isAlive: !!state.instanceId && this.effects.isAlive(state.instanceId) }));
  }

  /** One that ended during a pause, or with no supervisor, is still recorded as running. */
  private async hasFinished(name: string, { phase, turn }: UnitState): Promise<boolean> {
    if (phase !== 'running') return phase === 'finished';
    return (!!turn && this.effects.hasFinished(turn)) || (await this.effects.exitOf(name)).isSuccess;
  }

  /** A task that was finished or stopped under another name is not begun anew. */
  private async inheritFinish(unit: Unit, state: UnitState, units: Unit[]): Promise<void> {
    const selves = unit.isRepeatable ? [] : this.formerSelves(unit, units).filter(({ isAlive }) => !isAlive);
    const finished = await Promise.all(
      selves.map(({ name, state }) => this.effects.isPaused(name) || this.hasFinished(name, state)),
    );
    const former = selves[finished.indexOf(true)];
    if (!former) return;
    const down = {
      reason: 'finished',
      text: `its task ended under the name ${former.name}`,
      at: this.effects.now(),
    } as const;
    this.effects.report(unit.name, 'finished', down.text);
    const { startedAt, given } = former.state;
    Object.assign(state, { phase: 'finished', down, startedAt, given, heldBy: undefined });
  }

  private async shedOne(all: SupervisedUnit[], settings: Settings): Promise<void> {
    if (elapsedMs(this.shedAt, this.effects.now()) < settings.shedGap) return;
    if (!isShortOfMemory(this.effects.verdict(), settings)) return;
    for (const one of inOrderOfShedding(all)) {
      if (!(await one.shed())) continue;
      this.shedAt = this.effects.now();
      return;
    }
  }

  private async startOne(all: SupervisedUnit[], units: Unit[], settings: Settings): Promise<void> {
    const now = this.effects.now();
    const verdict = this.effects.verdict();
    const down = all.filter(({ state }) => state.phase === 'waiting' || state.phase === 'shed');
    const closeEmptyPanes = once(() => this.effects.closeEmptyPanes());
    const vacate = async (unit: Unit): Promise<string | undefined> => {
      const former = this.formerSelves(unit, units).find(({ isAlive }) => isAlive);
      if (former) return `it still runs as ${former.name}`;
      await closeEmptyPanes();
      return this.effects.vacate(unit);
    };
    for (const one of down) {
      const why = whyNotYet(one, verdict, settings, now);
      if (why) one.state.heldBy = why;
      else one.waitFor(await vacate(one.unit).catch(messageOf));
    }
    const one = nextToStart(down.filter(({ state }) => !state.heldBy));
    if (!one || elapsedMs(this.startedAt, now) < settings.startGap) return;
    if (await one.start()) this.startedAt = this.effects.now();
  }
}
