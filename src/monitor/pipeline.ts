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
import type { SnapshotSource, Snapshots } from './snapshot-source.ts';
import { Stillness } from './stillness.ts';

const SAVE_EVERY_MS = MINUTE_MS;

/** Slopes, groups and culprit ids, so that a restart need not warm up. Each part is checked by the class that saved it. */
const savedState = stateFile(z.object({ signals: z.unknown(), judge: z.unknown() }));

interface Judgement extends Omit<Tick, 'snapshot'> {
  /** Those that this turn took. */
  snapshots: Snapshot[];
  /** Earlier ones, which `rest` took and this turn has charted. */
  waited: Snapshot[];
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
  private readonly stillness = new Stillness();
  /** The machine stands still, and the last verdict had nothing to tell of. */
  private isCalm = false;
  /** Read by `rest`: those that could wait, and those that could not. */
  private waiting: Snapshot[] = [];
  private urgent?: Snapshots;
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

  /**
   * Takes a tick's readings, and returns true if they can wait for a later turn. If not, call `turn`. Code that runs
   * once in two seconds finds the processor's caches cold, so several snapshots cost less together.
   */
  async rest(): Promise<boolean> {
    if (!this.isCalm) return false;
    const snapshots = await this.read();
    if (this.isCalm && snapshots.every(({ processes }) => processes === undefined)) this.waiting.push(...snapshots);
    else this.urgent = snapshots;
    return !this.urgent;
  }

  /** The snapshots that `rest` took and no turn has seen. */
  takeWaiting(): Snapshot[] {
    return this.waiting.splice(0);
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
    const feed = ({ sample }: Observation): void => engine.feed(withLight(sample, last?.verdict.light ?? 'UNKNOWN'));
    const fresh = isTick || !observation ? (this.urgent ?? (await this.read())) : undefined;
    this.urgent = undefined;
    // Trends need every snapshot. The engine needs only the last before a move, which must not be spread over the rest.
    const waited = this.takeWaiting();
    for (const snapshot of waited) observation = observeKeeping(this.signals, snapshot, silences, observation);
    if (observation && waited.length > 0 && !(fresh && this.isCalm)) feed(observation);
    for (const snapshot of fresh ?? []) observation = observe(snapshot, observation);
    if (!observation) throw new Error('the source gave no snapshot');
    if (fresh) feed(observation);
    const report = engine.report();
    const hasFullScan = isLit && snapshots.some(({ processes }) => processes);
    if (source.scan && this.isTableStale(report, silences) && !hasFullScan) {
      observation = observe(await source.scan(), observation);
    }

    const verdict = this.judge.judge(observation, report, {
      source: source.kind,
      silences: { snoozed: silences.snoozed, kept: stillKept(silences.kept, observation.readings.processes) },
    });
    this.isCalm &&= verdict.light === 'GREEN' && !verdict.silenced && !verdict.leftovers?.length;
    this.last = { snapshots, waited, observation, report, verdict };
    return this.last;
  }

  /** Forgets all slopes, groups and culprit ids. */
  reset(): void {
    this.signals = new Signals(undefined, this.barOf);
    this.judge = new Judge();
    this.isCalm = false;
    this.urgent = undefined;
  }

  saveIfDue(): void {
    if (this.saves.isDue(performance.now(), SAVE_EVERY_MS)) this.save();
  }

  save(): void {
    this.saves.mark(performance.now());
    if (this.statePath) savedState.tryWrite(this.statePath, { signals: this.signals.save(), judge: this.judge.save() });
  }

  private async read(): Promise<Snapshots> {
    const verdict = this.last?.verdict;
    const blamed = verdict?.culprits.flatMap(({ volume, file }) => (volume && !file ? volume : []));
    const snapshots = await this.source.read(Boolean(verdict?.reasons.length), blamed ?? []);
    this.isCalm = this.source.kind === 'live' && this.stillness.see(snapshots[0]);
    return snapshots;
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
