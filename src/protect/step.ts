// What the parts of `protect` share. Each is a step that the monitor calls at every tick, whether protect is on or off.
import type { Tick } from '../history/recorder.ts';
import type { WatchedProcess } from '../signals/observation.ts';
import type { Config } from '../store/config/schema.ts';
import type { Home } from '../store/home.ts';
import type { Deed } from './tell.ts';

export interface Surroundings {
  home: Home;
  getConfig(): Config;
  /** While it is off a step changes nothing, and only tells what it would have done. */
  isOn(): boolean;
  /** The processes at this moment, between the monitor's own scans. They have no history: no growth, and no CPU use. */
  look(): Promise<WatchedProcess[]>;
  tell(deed: Deed): void;
  /** For a failure outside `onTick`. It goes to the monitor's log, once. */
  onFault(error: unknown): void;
}

export interface Step {
  /** It may throw, which is logged. Slow work goes on beside the loop. */
  onTick(tick: Tick): void;
  /** The person has switched protect on or off. */
  onSwitch?(): void;
  /** What it keeps paused, a line each. */
  listPaused?(): string[];
  /** Undoes whatever must not outlast the monitor. */
  close?(): void;
}
