import { elapsedMs, oncePer } from '../core/cadence.ts';
import { groupBy } from '../core/lists.ts';
import { safeName } from '../core/safe-text.ts';
import type { Recorder, Tick } from '../history/recorder.ts';
import { memoryOf } from '../process/tree.ts';
import { type SessionUsage, sessionUsage } from '../signals/session-usage.ts';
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

const rounded = (value: number | null): number | null => (value === null ? null : Math.round(value * 100) / 100);

function statusOfSession({ tree, ...session }: SessionUsage): StatusSession {
  const started = tree.filter(({ pid }) => pid !== session.pid);
  const branches = [...groupBy(started, ({ tool, name }) => tool ?? name)]
    .map(([label, like]) => ({ label, count: like.length, bytes: memoryOf(like) }))
    .sort((a, b) => b.bytes - a.bytes)
    .slice(0, MAX_BRANCHES)
    .map((branch) => ({ ...branch, label: safeName(branch.label) }));
  return { branches, ...session };
}

/** The last values of each signal. */
class RecentValues {
  private readonly byChart = new Map<string, Map<string, Series>>();

  /** The stored series itself, which the caller changes in place. */
  of(chart: string, name: string): Series {
    const byName = this.byChart.get(chart) ?? new Map<string, Series>();
    const series = byName.get(name) ?? [];
    if (series.length === 0) this.byChart.set(chart, byName.set(name, series));
    return series;
  }
}

type SeriesOf = (chart: string, name: string, value: number | null) => Series;

function statusOf({ observation, report, verdict }: Tick, seriesOf: SeriesOf): Status {
  const { at, machine, sample } = observation;
  const charts: Status['charts'] = {};
  for (const [chart, values] of Object.entries(sample.charts)) {
    const dimensions: Record<string, Series> = {};
    for (const name in values) dimensions[name] = seriesOf(chart, name, values[name] ?? null);
    charts[chart] = dimensions;
  }
  const alerts = report.alerts
    .filter(({ isFeeder }) => !isFeeder)
    .map(({ name, chart, status, units, value }) => {
      return { name, chart, status, units, subject: sample.subjects?.[chart], values: seriesOf(chart, name, value) };
    });
  const sessions = sessionUsage(observation).map(statusOfSession);
  return { at, source: verdict.source, os: machine.os, charts, alerts, sessions };
}

/** Writes the status file once per step. While `watch` runs, it writes at every tick, with the last minutes' values. */
export class StatusRecorder implements Recorder {
  private readonly isStepDue = oncePer(SERIES_STEP_MS);
  private recent = new RecentValues();
  private lastAt = 0;

  constructor(private readonly home: Home) {}

  onTick(tick: Tick): void {
    const { at } = tick.snapshot;
    // Values from before the machine slept would be drawn as those of the last few minutes.
    if (elapsedMs(this.lastAt, at) > SERIES_STEP_MS * SERIES_POINTS) this.recent = new RecentValues();
    this.lastAt = at;
    const isStep = this.isStepDue(at);
    const hasWatcher = isWatched(this.home, at);
    if (!isStep && !hasWatcher) return;
    const status = statusOf(tick, (chart, name, value) => {
      const past = this.recent.of(chart, name);
      const now = rounded(value);
      const series = hasWatcher ? [...past, now] : [now];
      if (isStep && past.push(now) >= SERIES_POINTS) past.shift();
      return series;
    });
    writeStatus(this.home, status);
  }

  close(): void {}
}
