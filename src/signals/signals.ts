import type { ChartValues, Sample } from '../core/chart.ts';
import { sumOf } from '../core/lists.ts';
import { safeName } from '../core/safe-text.ts';
import type { Snapshot } from '../core/snapshot.ts';
import { HOUR_MS, SECOND_MS } from '../core/units.ts';
import type { ListedProcess } from '../core/verdict.ts';
import { HOG_CHARTS, WORK_HOG_CHARTS } from './charts.ts';
import { ContainerTracker } from './container-tracker.ts';
import { FileTracker } from './file-tracker.ts';
import { HogSeats } from './hogs.ts';
import { MachineCharts, type ProcessTotals, percent } from './machine-charts.ts';
import type { Observation } from './observation.ts';
import { ProcessTracker } from './process-tracker.ts';
import { LatestReadings, type Readings } from './readings.ts';
import { readSavedSignals, type SavedSignals } from './saved-signals.ts';
import { SessionTracker } from './session-tracker.ts';
import { totalUsage } from './usage.ts';
import { Watch } from './watched-time.ts';
import { assignStandings } from './who-may-end-what.ts';

/** Turns snapshots into charts. It measures and never judges, and knows the time only from the snapshots. */
export class Signals {
  readonly #latest = new LatestReadings();
  readonly #containers = new ContainerTracker();
  readonly #files = new FileTracker();
  readonly #hogs = new HogSeats();
  readonly #watch = new Watch();
  readonly #machine: MachineCharts;
  readonly #processes: ProcessTracker;
  readonly #sessions: SessionTracker;
  #totals: ProcessTotals = { allBytes: 0, modelBytes: 0 };
  #leftovers = totalUsage([]);

  /** Takes what `save` gave before a restart. */
  constructor(saved?: unknown) {
    const { machine, processes, sessions } = readSavedSignals(saved) ?? {};
    this.#machine = new MachineCharts(machine);
    this.#processes = new ProcessTracker(processes);
    this.#sessions = new SessionTracker(sessions);
  }

  observe(snapshot: Snapshot, kept: ListedProcess[] = []): Observation {
    const { at, host } = snapshot;
    const { readings, blind } = this.#latest.update(snapshot);
    if (snapshot.processes) {
      this.#processes.scan(at, snapshot.processes);
      this.#sessions.scan(at, this.#processes, readings.sessions ?? []);
    }
    const hasKept = this.#processes.markKept(kept);
    if (snapshot.processes || hasKept) assignStandings(this.#processes.list, host, at);
    if (snapshot.processes) this.#measureProcesses(host.uid);
    if (snapshot.docker) this.#containers.scan(at, snapshot.docker.containers);
    if (snapshot.files) this.#files.scan(at, snapshot.files);
    this.#watch.add(snapshot);
    this.#machine.add(snapshot, this.#totals, this.#watch.wasFrozen);
    return {
      at,
      host,
      readings,
      blind,
      sample: this.#sample(snapshot, readings),
      processes: readings.processes ? this.#processes.list : [],
      containers: readings.docker ? this.#containers.list : [],
      files: readings.files ? this.#files.list : [],
      hogs: this.#hogs.seated,
    };
  }

  save(): SavedSignals {
    return { v: 1, machine: this.#machine.save(), processes: this.#processes.save(), sessions: this.#sessions.save() };
  }

  #measureProcesses(uid: number): void {
    const { list } = this.#processes;
    this.#hogs.scan(list, uid);
    this.#leftovers = totalUsage(list.filter(({ standing }) => standing === 'disposable'));
    this.#totals = {
      allBytes: sumOf(list, ({ bytes }) => bytes),
      modelBytes: sumOf(list, ({ bytes, reading }) => (reading.kind === 'model' ? bytes : 0)),
    };
  }

  #sample({ at, host }: Snapshot, readings: Readings): Sample {
    const leftovers = readings.processes && this.#leftovers;
    const named = Object.assign(this.#machine.charts(host, readings, this.#totals), this.#dockerCharts(at, readings), {
      leftovers: { memory: percent(leftovers?.bytes, host.ramBytes), cpu: percent(leftovers?.cores, host.cores) },
      monitor: { watched: this.#watch.seconds },
    });
    const charts: Sample['charts'] = {};
    const subjects: Record<string, string> = {};
    for (const name in named) charts[`mac_pressure.${name}`] = named[name] as ChartValues;
    for (const { id } of [...HOG_CHARTS, ...WORK_HOG_CHARTS]) {
      const hog = this.#hogs.seated.get(id);
      charts[id] = { cpu: readings.processes ? percent(hog?.cores ?? 0, 1) : null };
      if (hog) subjects[id] = `${safeName(hog.reading.name)} ${hog.reading.pid}`;
    }
    return { at, charts, subjects };
  }

  #dockerCharts(at: number, { docker }: Readings): Record<string, ChartValues> {
    if (!docker) return { docker_memory: { used: null }, docker_restarts: { quiet: null } };
    const { list } = this.#containers;
    const bytes = sumOf(list, (container) => container.bytes);
    const lastRestartAt = Math.max(at - HOUR_MS, ...list.flatMap(({ restartedAt }) => restartedAt.slice(-1)));
    return {
      docker_memory: { used: list.length === 0 ? 0 : percent(bytes, docker.vmBytes) },
      docker_restarts: { quiet: (at - lastRestartAt) / SECOND_MS },
    };
  }
}
