// The monitor's side of `protect`: it runs each step, and keeps one step's failure from the others.
import { existsSync } from 'node:fs';
import { messageOf } from '../core/errors.ts';
import type { ProcessReading } from '../core/snapshot.ts';
import type { Verdict } from '../core/verdict.ts';
import type { Tick } from '../history/recorder.ts';
import type { WatchedProcess } from '../signals/observation.ts';
import { Signals } from '../signals/signals.ts';
import type { Config } from '../store/config/schema.ts';
import type { Home } from '../store/home.ts';
import { withoutRepeats } from '../store/log-file.ts';
import type { Step, Surroundings } from './step.ts';
import { STEPS } from './steps.ts';
import { createTeller } from './tell.ts';

interface ProtectionOptions {
  home: Home;
  getConfig(): Config;
  readProcesses(): Promise<ProcessReading[]>;
  log(line: string): void;
}

export class Protection {
  private isOn: boolean;
  private last?: Tick;
  private readonly steps: Step[];
  private readonly onFault: Surroundings['onFault'];

  constructor(private readonly options: ProtectionOptions) {
    const { home, getConfig } = options;
    const log = withoutRepeats(options.log);
    this.isOn = existsSync(home.protectOn);
    this.onFault = (error) => log(`A step of protect failed: ${messageOf(error)}. The light goes on.`);
    const surroundings: Surroundings = {
      home,
      getConfig,
      isOn: () => this.isOn,
      look: () => this.look(),
      tell: createTeller(home, getConfig),
      onFault: this.onFault,
    };
    this.steps = STEPS.map((create) => create(surroundings));
  }

  /** Takes up the person's switch, and gives what the verdict says of protect. */
  status(): Verdict['protect'] {
    const wasOn = this.isOn;
    this.isOn = existsSync(this.options.home.protectOn);
    if (this.isOn !== wasOn) this.tryEach((step) => step.onSwitch?.());
    return this.isOn ? { paused: this.steps.flatMap((step) => step.listPaused?.() ?? []) } : undefined;
  }

  onTick(tick: Tick): void {
    this.last = tick;
    this.tryEach((step) => step.onTick(tick));
  }

  close(): void {
    this.tryEach((step) => step.close?.());
  }

  private async look(): Promise<WatchedProcess[]> {
    const processes = await this.options.readProcesses();
    if (!this.last) return [];
    const { observation, verdict } = this.last;
    const { machine: host, readings } = observation;
    const snapshot = { v: 1, at: Date.now(), host, processes, sessions: readings.sessions } as const;
    return new Signals().observe(snapshot, verdict.silenced?.kept).processes;
  }

  private tryEach(work: (step: Step) => void): void {
    for (const step of this.steps) {
      try {
        work(step);
      } catch (error) {
        this.onFault(error);
      }
    }
  }
}
