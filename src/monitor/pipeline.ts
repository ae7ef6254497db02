import * as z from 'zod/mini';
import { ALERT_PREFIX, type Alert, type EngineReport, isRaised } from '../core/alert.ts';
import { Cadence } from '../core/cadence.ts';
import type { Sample } from '../core/chart.ts';
import type { ProcessReading, Snapshot } from '../core/snapshot.ts';
import { MINUTE_MS } from '../core/units.ts';
import { type Culprit, codeOfLight, type Light, type ListedProcess, type Silences } from '../core/verdict.ts';
import type { Tick } from '../history/recorder.ts';
import { isKept } from '../process/facts.ts';
import { isPidFree } from '../process/identity.ts';
import { LIGHT_CHART } from '../signals/charts.ts';
import type { Observation } from '../signals/observation.ts';
import { Signals } from '../signals/signals.ts';
import { stateFile } from '../store/state-file.ts';
import { Judge } from '../verdict/judge.ts';
import type { Engine } from './engines.ts';
import type { SnapshotSource } from './snapshot-source.ts';

const SAVE_EVERY_MS = MINUTE_MS;

/** Slopes, groups and culprit ids, so that a restart need not warm up. Each part is checked by the class that saved it. */
const savedState = stateFile(z.object({ signals: z.unknown(), judge: z.unknown() }));

interface Judgement extends Omit<Tick, 'snapshot'> {
  /** Those that this turn took. */
  snapshots: Snapshot[];
}

/** Also from RED to YELLOW, since the culprit may then be another. */
const hasNewStatus = ({ alerts }: EngineReport, before: Alert[] = []): boolean =>
  alerts
    .filter(isRaised)
    .some(
      ({ chart, name, status }) =>
        !before.some((was) => was.name === name && was.chart === chart && was.status === status),
    );

/** The kept processes that still run, as they are named now. */
function stillKept(kept: ListedProcess[], processes: ProcessReading[] | null | undefined): ListedProcess[] {
  if (!processes || kept.length === 0) return kept;
  const running = processes.filter((reading) => isKept(kept, reading));
  return running.map(({ pid, startedAt, name, identity }) => ({ pid, startedAt, name, identity }));
}

/** A snapshot without a process table finds the kept processes in that of the observation before. */
export function observeKeeping(
  signals: Signals,
  snapshot: Snapshot,
  { kept }: Silences,
  before?: Observation,
): Observation {
  return signals.observe(snapshot, stillKept(kept, snapshot.processes ?? before?.readings.processes));
}

/** Adds the chart of the light itself, which the dashboard and the fleet read. */
export function withLight(sample: Sample, light: Light): Sample {
  return { ...sample, charts: { ...sample.charts, [LIGHT_CHART.id]: { light: codeOfLight(light) } } };
}

/** Asked at every turn, where `livesOf` would cost a Mac a command. It only hurries a scan, which then sees a zombie too. */
const hasExited = ({ pid }: ListedProcess): boolean => isPidFree(pid);
const isOver = ({ processes }: Culprit): boolean => processes.length > 0 && processes.every(hasExited);

/** Turns snapshots into charts, charts into alerts, and alerts into the verdict. */
export class Pipeline {
  private signals: Signals;
  private judge: Judge;
  private last: Judgement | undefined;
  private keptBefore = '[]';
  private readonly saves = new Cadence(performance.now());
  /** A bar that a chart or a finder needs has a feeder of its name. */
  private readonly barOf = (bar: string): number | undefined =>
    this.engine.report().alerts.find(({ name }) => name === ALERT_PREFIX + bar.replace('.', '_'))?.value ?? undefined;

  /** Without a `statePath`, as for a trace, nothing is taken from the last monitor or left for the next. */
  constructor(
    private readonly source: Pick<SnapshotSource, 'kind' | 'read' | 'scan'>,
    private readonly engine: Pick<Engine, 'feed' | 'report'>,
    private readonly statePath?: string,
  ) {
    const saved = statePath ? savedState.read(statePath) : undefined;
    this.signals = new Signals(saved?.signals, this.barOf);
    this.judge = new Judge(saved?.judge);
  }

  /** Between ticks it measures nothing, and judges the last observation by the latest alerts and silences. */
  async turn(isTick: boolean, silences: Silences): Promise<Judgement> {
    const { source, engine, last } = this;
    const snapshots: Snapshot[] = [];
    const isLit = Boolean(last?.verdict.reasons.length);
    const observe = (snapshot: Snapshot, before?: Observation): Observation => {
      snapshots.push(snapshot);
      return observeKeeping(this.signals, snapshot, silences, before);
    };

    let observation = last?.observation;
    if (isTick || !observation) {
      const blamed = last?.verdict.culprits.flatMap(({ volume, file }) => (volume && !file ? volume : []));
      const [first, ...later] = await source.read(isLit, blamed ?? []);
      observation = observe(first, observation);
      for (const snapshot of later) observation = observe(snapshot, observation);
      engine.feed(withLight(observation.sample, last?.verdict.light ?? 'UNKNOWN'));
    }
    const report = engine.report();
    const hasFullScan = isLit && snapshots.some(({ processes }) => processes);
    if (source.scan && this.isTableStale(report, silences) && !hasFullScan) {
      observation = observe(await source.scan(), observation);
    }

    const verdict = this.judge.judge(observation, report, {
      source: source.kind,
      silences: { snoozed: silences.snoozed, kept: stillKept(silences.kept, observation.readings.processes) },
    });
    this.last = { snapshots, observation, report, verdict };
    return this.last;
  }

  /** Forgets all slopes, groups and culprit ids. */
  reset(): void {
    this.signals = new Signals(undefined, this.barOf);
    this.judge = new Judge();
  }

  saveIfDue(): void {
    if (this.saves.isDue(performance.now(), SAVE_EVERY_MS)) this.save();
  }

  save(): void {
    this.saves.mark(performance.now());
    if (this.statePath) savedState.tryWrite(this.statePath, { signals: this.signals.save(), judge: this.judge.save() });
  }

  /** The first lit verdict must name its culprit, and a culprit must go from it as soon as it is ended or kept. */
  private isTableStale(report: EngineReport, { kept }: Silences): boolean {
    const { last, keptBefore } = this;
    this.keptBefore = JSON.stringify(kept);
    return (
      hasNewStatus(report, last?.report.alerts) ||
      this.keptBefore !== keptBefore ||
      Boolean(last?.verdict.silenced?.kept.some(hasExited)) ||
      Boolean(last?.verdict.culprits.some(isOver) || last?.verdict.leftovers?.some(isOver))
    );
  }
}
