import type { Alert, EngineName, EngineReport } from '../core/alert.ts';
import type { Sample } from '../core/chart.ts';
import type { Os } from '../core/snapshot.ts';
import type { Address } from '../netdata/api.ts';
import type { Fleet } from '../store/config/sections/fleet.ts';
import type { Home } from '../store/home.ts';
import type { RuleSet } from './parser/rule.ts';

/** Turns charts into alerts. Only `stop` ever waits, and nothing throws. */
export interface Engine {
  feed(sample: Sample): void;
  /** The latest that is known. */
  report(): EngineReport;
  setRules(rules: RuleSet): void;
  setFleet(fleet: Fleet): void;
  /** What the person should mend, though the light can be trusted. */
  notices(): string[];
  /** Leaves no process behind. */
  stop(): Promise<void>;
}

/** A Netdata that judges beside the built-in engine. */
export interface Netdata extends Omit<Engine, 'feed' | 'report'> {
  /** `isLit`: the built-in engine has raised an alert. */
  feed(sample: Sample, isLit: boolean): void;
  /** Its answer, which is empty unless it is fresh. */
  alerts(): Alert[];
}

export interface EngineOptions {
  home: Home;
  /** `auto` is Netdata where it is installed. */
  choice: EngineName | 'auto';
  /** A Netdata that we did not start, and which runs our plugin itself. */
  netdata?: Address;
  /** Of the samples, which under a trace need not be this machine's. */
  os: Os;
  /** The samples are this machine's, so what is raised is kept for the next monitor. */
  isLive?: boolean;
  rules: RuleSet;
  fleet: Fleet;
  /** Netdata answers later than it is fed: this is called when its answer changes between two feeds. */
  onChange(): void;
}
