import { messageOf, UserError } from '../core/errors.ts';
import { MINUTE_MS } from '../core/units.ts';
import type { Verdict } from '../core/verdict.ts';
import type { Recorder } from '../history/recorder.ts';
import type { Engine, EngineOptions } from '../rules/engine-interface.ts';
import type { Home } from '../store/home.ts';
import { unknownVerdict } from '../store/light/read-verdict.ts';
import { readSilences } from '../store/light/silences.ts';
import { startEngine } from './engines.ts';
import { type Log, onChange } from './log.ts';
import { Pipeline } from './pipeline.ts';
import { createRecorders } from './recorders.ts';
import { freshLearning, loadLearning, saveLearning } from './saved-state.ts';
import { noticesOf, openSettings, type Settings } from './settings.ts';
import { liveSource, type SnapshotSource } from './snapshot-source.ts';

const SAVE_EVERY_MS = MINUTE_MS;

export interface ShiftOptions extends Pick<EngineOptions, 'choice' | 'netdata' | 'onChange'> {
  home: Home;
  trace?: string;
  log: Log;
  /** Returns the verdict as it was published. */
  publish(verdict: Verdict): Verdict;
}

/** A stretch of watching, from `start` or `on` until a stop or `off`. */
export class Shift {
  private readonly options: ShiftOptions;
  private readonly settings: Settings;
  private readonly source: SnapshotSource;
  private readonly engine: Engine;
  private readonly pipeline: Pipeline;
  private readonly recorders: Recorder;
  private readonly logFault: ReturnType<typeof onChange>;
  private notices: string[] = [];
  private savedAtMs = performance.now();

  private constructor(options: ShiftOptions, settings: Settings, source: SnapshotSource, engine: Engine) {
    this.options = options;
    this.settings = settings;
    this.source = source;
    this.engine = engine;
    this.pipeline = new Pipeline(source, engine, source.kind === 'live' ? loadLearning(options.home) : freshLearning());
    this.recorders = createRecorders(options.home, () => settings.config.value);
    this.logFault = onChange(options.log);
  }

  static async begin(options: ShiftOptions): Promise<Shift> {
    const { home, trace, choice, netdata } = options;
    const settings = await openSettings(home);
    const source = trace ? await (await import('./trace-source.ts')).traceSource(trace) : liveSource(home);
    try {
      const policy = { rules: settings.rules.value, fleet: settings.config.value.fleet };
      const machine = { os: source.os, isLive: source.kind === 'live' };
      const engine = await startEngine({ home, choice, netdata, ...machine, ...policy, onChange: options.onChange });
      return new Shift(options, settings, source, engine);
    } catch (error) {
      source.close();
      throw error;
    }
  }

  /** Throws only what the user must mend, such as a malformed trace. A fault of ours gives UNKNOWN. */
  async turn(isTick: boolean): Promise<void> {
    const { home, publish } = this.options;
    try {
      await this.reload();
      const { snapshots, observation, report, verdict: judged } = await this.pipeline.turn(isTick, readSilences(home));
      const verdict = publish(this.withNotices(judged));
      for (const snapshot of snapshots) this.recorders.onTick({ snapshot, observation, report, verdict });
      if (performance.now() - this.savedAtMs >= SAVE_EVERY_MS) this.save();
    } catch (error) {
      if (error instanceof UserError) throw error;
      this.logFault(`Internal fault: ${(error as Error).stack ?? messageOf(error)}`);
      const mend = `see ${home.monitorLog}, and run mac-pressure doctor`;
      publish(unknownVerdict({ cause: 'the monitor met an internal fault', mend }, Date.now()));
      // What it had learnt may be the cause, and nothing may latch.
      this.pipeline.learning = freshLearning();
    }
  }

  /** After an end that is not clean, the person is told that the monitor has died. */
  async end(isClean: boolean): Promise<void> {
    this.save();
    if (isClean) this.recorders.close();
    this.source.close();
    await this.engine.stop();
  }

  private async reload(): Promise<void> {
    const { rules, config } = this.settings;
    if (await rules.refresh()) {
      this.engine.setRules(rules.value);
      this.options.log('Reloaded the rules.');
    }
    if (await config.refresh()) {
      this.engine.setFleet(config.value.fleet);
      this.options.log('Reloaded the config.');
    }
  }

  private withNotices(verdict: Verdict): Verdict {
    const notices = [...(verdict.notices ?? []), ...noticesOf(this.settings), ...this.engine.notices()];
    for (const notice of notices) if (!this.notices.includes(notice)) this.options.log(notice);
    this.notices = notices;
    return notices.length > 0 ? { ...verdict, notices } : verdict;
  }

  private save(): void {
    this.savedAtMs = performance.now();
    if (this.source.kind === 'live') saveLearning(this.options.home, this.pipeline.learning);
  }
}
