// The supervisor's decisions, as pure functions.

import { forHeavyWork } from '../core/heavy-work.ts';
import { largest } from '../core/lists.ts';
import { activeReasons, type Verdict } from '../core/verdict.ts';
import type { Outage, UnitState } from './state.ts';
import type { Settings, Unit } from './unit.ts';

interface UnitWithState {
  unit: Unit;
  state: UnitState;
}

/** The next wait is twice the last, and one failure too many ends the attempts. A stable run starts the count again. */
export function afterFailure(state: UnitState, down: Outage, settings: Settings): Partial<UnitState> {
  const wasStable = state.phase === 'running' && down.at - (state.startedAt ?? down.at) >= settings.stableAfter;
  const failures = wasStable ? 1 : state.failures + 1;
  if (failures > settings.maxRestarts) return { phase: 'gave-up', down, failures };
  const waitMs = Math.min(settings.backoff * 2 ** (failures - 1), settings.maxBackoff);
  return { phase: 'waiting', down, failures, notBefore: down.at + waitMs };
}

/** A played trace says nothing about this machine. */
export function isShortOfMemory(verdict: Verdict, { shedAt }: Settings): boolean {
  if (shedAt === 'never' || verdict.source !== 'live') return false;
  return activeReasons(verdict, { resource: 'memory', light: shedAt === 'red' ? 'RED' : undefined }).length > 0;
}

const canBeShed = (unit: Unit): boolean => Number.isFinite(unit.tier);

/** The lowest tier first. Within it the youngest, which has the least work to lose. */
export function inOrderOfShedding<T extends UnitWithState>(all: T[]): T[] {
  return all
    .filter(({ unit, state }) => state.phase === 'running' && canBeShed(unit))
    .sort((a, b) => a.unit.tier - b.unit.tier || (b.state.startedAt ?? 0) - (a.state.startedAt ?? 0));
}

/** Why a unit that is down may not start yet. */
export function whyNotYet(
  { unit, state }: UnitWithState,
  verdict: Verdict,
  settings: Settings,
  now: number,
): string | undefined {
  if (state.instanceId) return 'its last process has not ended';
  const { light } = forHeavyWork(verdict);
  if (light === 'RED') return 'the light is RED';
  // Switched off, the light would never turn GREEN.
  if (state.phase === 'shed' && light !== 'GREEN' && !verdict.off) return 'the light is not GREEN yet';
  if (canBeShed(unit) && isShortOfMemory(verdict, settings)) return 'memory is short';
  // A longer wait than can be set means that the clock went back.
  const waitMs = (state.notBefore ?? now) - now;
  return waitMs > 0 && waitMs <= settings.maxBackoff ? 'backing off' : undefined;
}

/** The highest tier. Within it, the order of the units. */
export function nextToStart<T extends UnitWithState>(ready: T[]): T | undefined {
  return largest(ready, ({ unit }) => unit.tier);
}
