// Builders for what the monitor hands to its recorders.
import { GiB } from '../../src/core/units.ts';
import { verdictWith } from './sandbox.ts';

export const START = Date.UTC(2026, 0, 5, 9);
export const MACHINE = { os: 'linux', cores: 4, ramBytes: 16 * GiB, uid: 1000 };

export function tickAt(at, verdictFields = {}, sections = {}) {
  return { snapshot: { v: 1, at, host: MACHINE, ...sections }, verdict: verdictWith({ at, ...verdictFields }) };
}

/** Ticks every `everyMs` through `[ms, verdict fields]` phases. Returns the time of the tick that would come next. */
export function playPhases(onTick, phases, from = START, everyMs = 2000) {
  let at = from;
  for (const [ms, fields] of phases) for (const end = at + ms; at < end; at += everyMs) onTick(tickAt(at, fields));
  return at;
}
