// What the monitor asks of a Netdata. instance/engine.ts runs one of our own, and existing/engine.ts reads the user's.
import type { Alert } from '../core/alert.ts';
import type { Sample } from '../core/chart.ts';
import type { Os } from '../core/kinds.ts';
import type { Rule } from '../rules/parser/rule.ts';
import type { Fleet } from '../store/config/fleet.ts';
import type { Home } from '../store/home.ts';

export interface NetdataEngine {
  /** `isLit`: the built-in engine has raised an alert. */
  feed(sample: Sample, isLit: boolean): void;
  /** Netdata's last answer, which is empty unless it is fresh. */
  alerts(): Alert[];
  setRules(rules: Rule[]): void;
  setFleet(fleet: Fleet): void;
  /** What the person should mend, though the light can be trusted. */
  notices(): string[];
  /** Leaves no process behind. */
  stop(): Promise<void>;
}

export interface NetdataOptions {
  home: Home;
  /** Of the samples, which under a trace need not be this machine's. */
  os: Os;
  rules: Rule[];
  fleet: Fleet;
  /** Netdata answers later than it is fed: this is called when its answer changes between two feeds. */
  onChange(): void;
}
