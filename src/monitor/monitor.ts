// The monitor's loop. At every tick it measures the machine, judges it, publishes the verdict and records it. Between
// ticks it judges the last measurement again whenever the settings, a switch or Netdata's answer change.

import { existsSync } from 'node:fs';
import { Alarm } from '../core/alarm.ts';
import { START_COMMAND } from '../core/alert.ts';
import { messageOf, UserError } from '../core/errors.ts';
import type { Verdict } from '../core/verdict.ts';
import type { Recorder } from '../history/recorder.ts';
import { Protection } from '../protect/protection.ts';
import type { Config } from '../store/config/schema.ts';
import type { Home } from '../store/home.ts';
import { offVerdict, unknownVerdict } from '../store/light/read-verdict.ts';
import { readSilences } from '../store/light/silences.ts';
import { withoutRepeats } from '../store/log-file.ts';
import { type Engine, type EngineOptions, startEngine } from './engines.ts';
import { HomeWatcher } from './home-watcher.ts';
import { MonitorLock } from './lock.ts';
import type { Log } from './log.ts';
import { Pipeline } from './pipeline.ts';
import { Publisher } from './publisher.ts';
import { createRecorders } from './recorders.ts';
import { Settings } from './settings.ts';
import { liveSource, type SnapshotSource, TICK_MS } from './snapshot-source.ts';

interface MonitorOptions extends Pick<EngineOptions, 'choice' | 'netdata'> {
  home: Home;
  /** A file to play in place of the machine. */
  trace?: string;
  log: Log;
  stop: AbortSignal;
}

/** What runs only while the monitor is switched on. */
interface Parts {
  source: SnapshotSource;
  engine: Engine;
  pipeline: Pipeline;
  recorders: Recorder;
  /** A trace has nothing to protect. */
  protection?: Protection;
}

export class Monitor {
  private readonly lock: MonitorLock;
  private readonly publisher: Publisher;
  private readonly settings: Settings;
  private readonly watcher: HomeWatcher;
  private readonly logFault: Log;
  private parts?: Parts;
  private tickDueMs = 0;
  private readonly alarm = new Alarm();
  private loggedNotices: string[] = [];

  /** Throws a refusal while another monitor has this home. */
  constructor(private readonly options: MonitorOptions) {
    const { home, log } = options;
    this.lock = new MonitorLock(home);
    this.publisher = new Publisher(home, log);
    this.settings = new Settings(home);
    this.watcher = new HomeWatcher(home, () => this.alarm.ring());
    this.logFault = withoutRepeats(log);
  }

  /** Returns after `stop`. */
  async run(): Promise<void> {
    const { home, log, stop } = this.options;
    stop.addEventListener('abort', () => {
      this.publisher.close({ cause: 'the monitor was stopped', mend: START_COMMAND });
      this.alarm.ring();
    });
    log(`Monitor started, PID ${process.pid}. Run mac-pressure to see the light.`);
    try {
      while (!stop.aborted) {
        this.renewLock();
        const isTick = this.takeTick();
        if (existsSync(home.off)) {
          this.publisher.publish(offVerdict(Date.now()));
          await this.stopParts(true);
        } else {
          this.parts ??= await this.startParts();
          await this.turn(this.parts, isTick);
        }
        await this.sleepUntilTick();
      }
    } catch (error) {
      this.publisher.close({ cause: `the monitor gave up: ${messageOf(error)}`, mend: START_COMMAND });
      throw error;
    } finally {
      this.watcher.close();
      await this.stopParts(stop.aborted);
      this.lock.release();
    }
  }

  /** Throws only what the user must mend, such as a malformed trace. A fault of ours gives UNKNOWN. */
  private async turn({ engine, pipeline, recorders, protection }: Parts, isTick: boolean): Promise<void> {
    const { home } = this.options;
    try {
      if (this.watcher.takeChange()) await this.reload(engine);
      const { snapshots, observation, report, verdict: judged } = await pipeline.turn(isTick, readSilences(home));
      const state = { protect: protection?.status(), rulesStamp: this.settings.rulesStamp };
      const verdict = this.publisher.publish({ ...this.withNotices(judged, engine), ...state });
      for (const snapshot of snapshots) {
        protection?.onTick({ snapshot, observation, report, verdict });
        recorders.onTick({ snapshot, observation, report, verdict });
      }
      pipeline.saveIfDue();
    } catch (error) {
      if (error instanceof UserError) throw error;
      this.logFault(`Internal fault: ${(error as Error).stack ?? messageOf(error)}`);
      const mend = `see ${home.monitorLog}, and run mac-pressure doctor`;
      this.publisher.publish(unknownVerdict({ cause: 'the monitor met an internal fault', mend }, Date.now()));
      // If the pipeline's state caused the fault, keeping it would make every later turn fail too.
      pipeline.reset();
    }
  }

  private async reload(engine: Engine): Promise<void> {
    const { settings, options } = this;
    if (settings.reloadRules()) {
      engine.setRules(settings.rules);
      options.log('Reloaded the rules.');
    }
    if (await settings.reloadConfig()) {
      engine.setFleet(settings.config.fleet);
      options.log('Reloaded the config.');
    }
  }

  private withNotices(verdict: Verdict, engine: Engine): Verdict {
    const notices = [...(verdict.notices ?? []), ...this.settings.notices(), ...engine.notices()];
    for (const notice of notices) if (!this.loggedNotices.includes(notice)) this.options.log(notice);
    this.loggedNotices = notices;
    return notices.length > 0 ? { ...verdict, notices } : verdict;
  }

  private async startParts(): Promise<Parts> {
    const { home, trace, choice, netdata, log } = this.options;
    const { settings } = this;
    settings.reloadRules();
    await settings.reloadConfig();
    const getConfig = (): Config => settings.config;
    const recorders = createRecorders(home, trace ? 'trace' : 'live', getConfig, log);
    const source = trace ? await (await import('./trace-source.ts')).traceSource(trace) : liveSource(home);
    const isLive = source.kind === 'live';
    const engine = await startEngine({
      home,
      choice,
      netdata,
      isLive,
      os: source.os,
      rules: settings.rules,
      fleet: settings.config.fleet,
      onChange: () => this.alarm.ring(),
    }).catch((error) => {
      source.close();
      throw error;
    });
    this.tickDueMs = performance.now() + TICK_MS;
    const { readProcesses } = source;
    return {
      source,
      engine,
      recorders,
      protection: readProcesses && new Protection({ home, getConfig, readProcesses, log }),
      pipeline: new Pipeline(source, engine, isLive ? home.monitorState : undefined),
    };
  }

  /** After a stop that is not clean the recorders stay open, so the person is told that the monitor has died. */
  private async stopParts(isClean: boolean): Promise<void> {
    if (!this.parts) return;
    const { source, engine, pipeline, recorders, protection } = this.parts;
    this.parts = undefined;
    protection?.close();
    this.loggedNotices = [];
    pipeline.save();
    if (isClean) recorders.close();
    source.close();
    await engine.stop();
  }

  private renewLock(): void {
    try {
      this.lock.renew();
    } catch (error) {
      // Another monitor has taken the home, and its light must not be overwritten with our UNKNOWN.
      this.publisher.close();
      throw error;
    }
  }

  /** Whether a tick is due. Ticks keep their rhythm, unless one is so late that the next would follow too closely. */
  private takeTick(): boolean {
    const nowMs = performance.now();
    // Timers fire up to a millisecond early.
    if (nowMs < this.tickDueMs - 1) return false;
    this.tickDueMs = (nowMs - this.tickDueMs < TICK_MS / 2 ? this.tickDueMs : nowMs) + TICK_MS;
    return true;
  }

  private sleepUntilTick(): Promise<void> {
    return this.alarm.sleep(Math.max(0, Math.ceil(this.tickDueMs - performance.now())));
  }
}
