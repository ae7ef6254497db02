import type { Sample } from '../core/chart.ts';
import { sumOf } from '../core/lists.ts';
import type { Snapshot } from '../core/snapshot.ts';
import type { ListedProcess } from '../core/verdict.ts';
import { fillCharts } from './charts.ts';
import { ContainerTracker } from './container-tracker.ts';
import { DataFlow } from './data-flow.ts';
import { FileTracker } from './file-tracker.ts';
import type { GaugeInputs } from './gauges.ts';
import { HogSlots } from './hogs.ts';
import { MemoryAccountant } from './memory-accounts.ts';
import type { Observation, WatchedProcess } from './observation.ts';
import { ProcessTracker } from './process-tracker.ts';
import { LatestReadings } from './readings.ts';
import { type SavedSignals, savedSignalsSchema } from './saved-signals.ts';
import { SessionTracker } from './session-tracker.ts';
import { unusedCores } from './unused.ts';
import { totalUsage } from './usage.ts';
import { VolumeTracker } from './volume-tracker.ts';
import { WatchedTime } from './watched-time.ts';
import { assignStandings } from './who-may-end-what.ts';

const totalsOf = (processes: WatchedProcess[], at: number): Observation['totals'] => ({
  allBytes: sumOf(processes, ({ bytes }) => bytes),
  modelBytes: sumOf(processes, ({ bytes, reading }) => (reading.kind === 'model' ? bytes : 0)),
  leftovers: totalUsage(processes.filter(({ standing }) => standing === 'disposable')),
  unusedCores: unusedCores(processes, at),
});

/** Turns snapshots into charts, and follows processes, containers and files. It knows the time only from the snapshots. */
export class Signals {
  private readonly latest = new LatestReadings();
  private readonly containers = new ContainerTracker();
  private readonly files = new FileTracker();
  private readonly dataFlow = new DataFlow();
  private readonly accountant = new MemoryAccountant();
  private readonly hogs = new HogSlots();
  private readonly watchedTime = new WatchedTime();
  private readonly processes: ProcessTracker;
  private readonly sessions: SessionTracker;
  private readonly volumes: VolumeTracker;
  private readonly past: GaugeInputs['past'];
  private left: WatchedProcess[] = [];
  private totals = totalsOf([], 0);
  private charts: Sample['charts'] = {};
  private subjects: Record<string, string> = {};

  /** Takes what `save` gave before a restart. With anything else, the trends start afresh. */
  constructor(
    saved?: unknown,
    private readonly barOf: Observation['barOf'] = () => undefined,
  ) {
    const { machine: growth = {}, processes, sessions, volumes } = savedSignalsSchema.safeParse(saved).data ?? {};
    this.past = { counters: new Map(), rates: new Map(), growth };
    this.processes = new ProcessTracker(processes);
    this.sessions = new SessionTracker(sessions);
    this.volumes = new VolumeTracker(volumes);
  }

  observe(snapshot: Snapshot, kept: ListedProcess[] = []): Observation {
    const { at, host: machine } = snapshot;
    const { readings, blind, changed } = this.latest.update(snapshot);
    if (snapshot.processes) {
      this.processes.scan(at, snapshot.processes);
      this.sessions.scan(at, this.processes, readings.sessions ?? []);
    }
    const { list } = this.processes;
    const mayHaveChanged = this.processes.markKept(kept);
    if (snapshot.processes || mayHaveChanged) assignStandings(list, machine, at);
    if (snapshot.processes) {
      this.dataFlow.scan(at, list, this.files.list);
      this.hogs.scan(list, machine.uid);
      this.totals = totalsOf(list, at);
      this.accountant.scan(at, this.totals.allBytes, readings.memory);
      this.left = list.filter(({ session, reading }) => session?.ended && !reading.zombie);
    }
    if (snapshot.docker) this.containers.scan(at, snapshot.docker.containers);
    if (snapshot.files) this.files.scan(at, snapshot.files);
    const hasNewVolumes = this.volumes.scan(snapshot, readings);
    if (hasNewVolumes || snapshot.processes) this.subjects = Object.assign(this.hogs.subjects(), this.volumes.subjects);
    this.watchedTime.add(snapshot);

    const observation: Observation = {
      at,
      machine,
      readings,
      blind: blind.concat(this.volumes.blind),
      sample: { at, charts: {}, subjects: this.subjects },
      processes: readings.processes ? list : [],
      left: readings.processes ? this.left : [],
      totals: this.totals,
      memoryAccounts: readings.processes && this.accountant.accounts,
      containers: readings.docker ? this.containers.list : [],
      files: readings.files ? this.files.list : [],
      volumes: this.volumes.list,
      volumeSlots: this.volumes.byChart,
      hogs: this.hogs.byChart,
      barOf: this.barOf,
    };
    const { watchedTime, past } = this;
    this.charts = fillCharts({ ...observation, snapshot, watchedTime, past }, changed, this.charts);
    observation.sample.charts = this.charts;
    return observation;
  }

  save(): SavedSignals {
    return {
      v: 1,
      machine: this.past.growth,
      processes: this.processes.save(),
      sessions: this.sessions.save(),
      volumes: this.volumes.save(),
    };
  }
}
