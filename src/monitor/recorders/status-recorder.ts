import type { Home } from '../../host/home.ts';
import {
  isWatched,
  SERIES_POINTS,
  SERIES_STEP_MS,
  type Series,
  type Status,
  type StatusSession,
  writeStatus,
} from '../../host/status.ts';
import { groupBy, sumOf } from '../../model/lists.ts';
import { safeName } from '../../model/safe-text.ts';
import { type SessionUsage, sessionUsage } from '../../signals/session-usage.ts';
import { oncePer } from './pace.ts';
import type { Recorder, Tick } from './recorder.ts';

const MAX_BRANCHES = 8;

const rounded = (value: number | null): number | null => (value === null ? null : Math.round(value * 100) / 100);

function statusOfSession({ tree, ...session }: SessionUsage): StatusSession {
  const started = tree.filter(({ pid }) => pid !== session.pid);
  const branches = [...groupBy(started, ({ tool, name }) => tool ?? name)]
    .map(([label, like]) => ({ label, count: like.length, bytes: sumOf(like, ({ memoryBytes }) => memoryBytes) }))
    .sort((a, b) => b.bytes - a.bytes)
    .slice(0, MAX_BRANCHES)
    .map((branch) => ({ ...branch, label: safeName(branch.label) }));
  return { ...session, branches };
}

/** Writes the status once per step of its series, and at every tick while someone watches. */
export class StatusRecorder implements Recorder {
  readonly #home: Home;
  readonly #isStepDue = oncePer(SERIES_STEP_MS);
  #past = new Map<string, Series>();
  #steppedAt = 0;

  constructor(home: Home) {
    this.#home = home;
  }

  onTick(tick: Tick): void {
    const { at } = tick.snapshot;
    const isStep = this.#isStepDue(at);
    if (!isStep && !isWatched(this.#home, at)) return;
    // After a sleep, the past is no longer the last few minutes.
    if (Math.abs(at - this.#steppedAt) > SERIES_STEP_MS * SERIES_POINTS) this.#past.clear();
    const present = new Map<string, Series>();
    const status = statusOf(tick, (key, value) => {
      const series = [...(this.#past.get(key) ?? []), rounded(value)].slice(-SERIES_POINTS);
      present.set(key, series);
      return series;
    });
    if (isStep) [this.#past, this.#steppedAt] = [present, at];
    writeStatus(this.#home, status);
  }

  close(): void {}
}

function statusOf(
  { observation, report, verdict }: Tick,
  seriesOf: (key: string, value: number | null) => Series,
): Status {
  const { at, host, sample } = observation;
  const charts = Object.entries(sample.charts).map(([chart, values]) => [
    chart,
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, seriesOf(`${chart} ${name}`, value)])),
  ]);
  const alerts = report.alerts
    .filter(({ isFeeder }) => !isFeeder)
    .map(({ name, chart, status, units, value }) => {
      return {
        name,
        chart,
        status,
        units,
        subject: sample.subjects?.[chart],
        values: seriesOf(`${name} ${chart}`, value),
      };
    });
  const sessions = sessionUsage(observation).map(statusOfSession);
  return { v: 1, at, source: verdict.source, os: host.os, charts: Object.fromEntries(charts), alerts, sessions };
}
