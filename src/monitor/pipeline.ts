import { type Alert, type EngineReport, isRaised } from '../core/alert.ts';
import type { Sample } from '../core/chart.ts';
import { codeOf } from '../core/errors.ts';
import type { ProcessReading, Snapshot } from '../core/snapshot.ts';
import { LIGHTS, type Light, type ListedProcess, type Silences, type Verdict } from '../core/verdict.ts';
import type { Engine } from '../rules/engine-interface.ts';
import { LIGHT_CHART } from '../signals/charts.ts';
import type { Signals } from '../signals/signals.ts';
import { isKept } from '../store/light/silences.ts';
import type { Learning } from './saved-state.ts';
import type { SnapshotSource } from './snapshot-source.ts';

type Observation = ReturnType<Signals['observe']>;

export interface Judgement {
  /** Those that this turn took. */
  snapshots: Snapshot[];
  observation: Observation;
  report: EngineReport;
  verdict: Verdict;
}

const hasNewAlert = ({ alerts }: EngineReport, before: Alert[] = []): boolean =>
  alerts
    .filter(isRaised)
    .some(
      ({ chart, name, status }) =>
        !before.some((was) => was.name === name && was.chart === chart && was.status === status),
    );

/** The kept processes that still run, as they are named now. */
export function stillKept(kept: ListedProcess[], processes: ProcessReading[] | null | undefined): ListedProcess[] {
  if (!processes || kept.length === 0) return kept;
  const running = processes.filter((reading) => isKept(kept, reading));
  return running.map(({ pid, startedAt, name, identity }) => ({ pid, startedAt, name, identity }));
}

export function withLight(sample: Sample, light: Light): Sample {
  return { ...sample, charts: { [LIGHT_CHART.id]: { light: LIGHTS.indexOf(light) }, ...sample.charts } };
}

function hasExited({ pid }: ListedProcess): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}

/** Snapshot, charts, alerts, verdict. */
export class Pipeline {
  learning: Learning;
  private readonly source: SnapshotSource;
  private readonly engine: Engine;
  private last: Judgement | undefined;
  private keptBefore = '[]';

  constructor(source: SnapshotSource, engine: Engine, learning: Learning) {
    this.source = source;
    this.engine = engine;
    this.learning = learning;
  }

  /** Between ticks it measures nothing, and judges the last observation by the latest alerts and silences. */
  async turn(isTick: boolean, silences: Silences): Promise<Judgement> {
    const { source, engine, last } = this;
    const snapshots: Snapshot[] = [];
    const isLit = Boolean(last?.verdict.reasons.length);
    let observation = last?.observation;
    const observe = (snapshot: Snapshot): Observation => {
      const kept = stillKept(silences.kept, snapshot.processes ?? observation?.readings.processes);
      snapshots.push(snapshot);
      observation = this.learning.signals.observe(snapshot, kept);
      return observation;
    };

    if (isTick || !observation) {
      for (const snapshot of await source.read(isLit)) observe(snapshot);
      engine.feed(withLight((observation as Observation).sample, last?.verdict.light ?? 'UNKNOWN'));
    }
    const report = engine.report();
    const hasFullScan = isLit && snapshots.some(({ processes }) => processes);
    if (source.scan && this.isTableStale(report, silences) && !hasFullScan) observe(await source.scan());

    const seen = observation as Observation;
    const verdict = this.learning.judge.judge(seen, report, {
      source: source.kind,
      silences: { snoozed: silences.snoozed, kept: stillKept(silences.kept, seen.readings.processes) },
    });
    this.last = { snapshots, observation: seen, report, verdict };
    return this.last;
  }

  /** The first lit verdict must name its culprit, and a culprit must go from it as soon as it is ended or kept. */
  private isTableStale(report: EngineReport, { kept }: Silences): boolean {
    const { last, keptBefore } = this;
    this.keptBefore = JSON.stringify(kept);
    return (
      hasNewAlert(report, last?.report.alerts) ||
      this.keptBefore !== keptBefore ||
      Boolean(last?.verdict.silenced?.kept.some(hasExited)) ||
      Boolean(last?.verdict.culprits.some(({ processes }) => processes.length > 0 && processes.every(hasExited)))
    );
  }
}
