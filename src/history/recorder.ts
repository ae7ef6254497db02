// What the monitor hands, at every tick, to the history, the rolling trace, the status file and the notifier.
import type { EngineReport } from '../core/alert.ts';
import type { Snapshot } from '../core/snapshot.ts';
import type { Verdict } from '../core/verdict.ts';
import type { Observation } from '../signals/observation.ts';

/** One turn of the monitor's loop. */
export interface Tick {
  snapshot: Snapshot;
  observation: Observation;
  report: EngineReport;
  verdict: Verdict;
}

export interface Recorder {
  onTick(tick: Tick): void;
  /** For a clean stop. A monitor that ends without it is reported as dead. */
  close(): void;
}
