import { type Alert, keyOfAlert } from '../core/alert.ts';
import { Cadence, elapsedMs, oncePer } from '../core/cadence.ts';
import type { Sample } from '../core/chart.ts';
import { groupBy } from '../core/lists.ts';
import { safeName } from '../core/safe-text.ts';
import type { Recorder, Tick } from '../history/recorder.ts';
import { memoryOf } from '../process/tree.ts';
import { type SessionUsage, sessionUsage } from '../sessions/usage.ts';
import type { Measure } from '../signals/gauges.ts';
import type { Home } from '../store/home.ts';
import {
  isWatched,
  SERIES_POINTS,
  SERIES_STEP_MS,
  type Series,
  type Status,
  type StatusSession,
  writeStatus,
} from '../store/light/status.ts';

const MAX_BRANCHES = 8;
/** With nobody watching. Readers drop a status after 30 s. */
const CALM_EVERY_MS = 24_000;

const rounded = (value: Measure): number | null => (typeof value === 'number' ? Math.round(value * 100) / 100 : null);

function statusOfSession({ tree, ...session }: SessionUsage): StatusSession {
  const started = tree.filter(({ pid }) => pid !== session.pid);
  const branches = [...groupBy(started, ({ tool, name }) => tool ?? name)]
    .map(([label, like]) => ({ label, count: like.length, bytes: memoryOf(like) }))
    .sort((a, b) => b.bytes - a.bytes)
    .slice(0, MAX_BRANCHES)
    .map((branch) => ({ ...branch, label: safeName(branch.label) }));
  return { branches, ...session };
}

/** What one moment adds to each series. */
interface Step {
  charts: Sample['charts'];
  alertValues: Map<string, Measure>;
}

const shownAlerts = (alerts: Alert[]): Alert[] => alerts.filter(({ isFeeder }) => !isFeeder);

const stepOf = ({ observation, report }: Tick): Step => ({
  charts: observation.sample.charts,
  alertValues: new Map(shownAlerts(report.alerts).map((alert) => [keyOfAlert(alert), alert.value])),
});

function statusOf(tick: Tick, past: Step[]): Status {
  const { observation, report, verdict } = tick;
  const { at, machine, sample } = observation;
  const seriesOf = (now: Measure, valueIn: (step: Step) => Measure): Series => {
    const series = past.map((step) => rounded(valueIn(step)));
    series.push(rounded(now));
    return series;
  };
  const charts: Status['charts'] = {};
  for (const [chart, values] of Object.entries(sample.charts)) {
    const dimensions: Record<string, Series> = {};
    for (const name in values) dimensions[name] = seriesOf(values[name], (step) => step.charts[chart]?.[name]);
    charts[chart] = dimensions;
  }
  const alerts = shownAlerts(report.alerts).map(({ name, chart, status, units, value }) => {
    const key = keyOfAlert({ name, chart });
    const values = seriesOf(value, (step) => step.alertValues.get(key));
    return { name, chart, status, units, subject: sample.subjects?.[chart], values };
  });
  const sessions = sessionUsage(observation).map(statusOfSession);
  return { at, source: verdict.source, os: machine.os, charts, alerts, sessions };
}

/** Keeps the status file fresh. While `watch` runs, it writes at every tick, with the last minutes' values. */
export class StatusRecorder implements Recorder {
  private readonly isStepDue = oncePer(SERIES_STEP_MS);
  private readonly writes = new Cadence();
  private past: Step[] = [];
  private lastAt = 0;

  constructor(private readonly home: Home) {}

  onTick(tick: Tick): void {
    const { at } = tick.snapshot;
    // Values from before the machine slept would be drawn as those of the last few minutes.
    if (elapsedMs(this.lastAt, at) > SERIES_STEP_MS * SERIES_POINTS) this.past = [];
    this.lastAt = at;
    const { past } = this;
    if (this.isStepDue(at)) this.past = [...past, stepOf(tick)].slice(1 - SERIES_POINTS);
    const hasWatcher = isWatched(this.home, at);
    const everyMs = tick.verdict.light === 'GREEN' ? CALM_EVERY_MS : SERIES_STEP_MS;
    if (this.writes.take(at, hasWatcher ? 0 : everyMs)) writeStatus(this.home, statusOf(tick, hasWatcher ? past : []));
  }

  close(): void {}
}
