import { Signals } from '../signals/signals.ts';
import { tryReadJson, writeAtomically } from '../store/files.ts';
import type { Home } from '../store/home.ts';
import { Judge } from '../verdict/judge.ts';

/** What the monitor has learnt so far: slopes, groups and their ids. */
export interface Learning {
  signals: Signals;
  judge: Judge;
}

export const freshLearning = (): Learning => ({ signals: new Signals(), judge: new Judge() });

export function loadLearning(home: Home): Learning {
  const saved = Object(tryReadJson(home.monitorState));
  try {
    return saved.v === 1 ? { signals: new Signals(saved.signals), judge: new Judge(saved.judge) } : freshLearning();
  } catch {
    return freshLearning();
  }
}

export function saveLearning(home: Home, { signals, judge }: Learning): void {
  try {
    writeAtomically(home.monitorState, JSON.stringify({ v: 1, signals: signals.save(), judge: judge.save() }));
  } catch {
    // Without it, a restart only has to warm up again.
  }
}
