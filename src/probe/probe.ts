import { waitAtMost } from '../core/cadence.ts';
import type { DockerReading, FileReading, ProcessReading, Snapshot } from '../core/snapshot.ts';
import { realMac } from '../process/darwin/mac.ts';
import type { Variables } from '../process/launch.ts';
import type { Effort, OnFault } from '../process/types.ts';
import { type ScanResult, SessionScanner } from '../sessions/scanner.ts';
import type { Home } from '../store/home.ts';
import { DarwinPlatform } from './darwin/platform.ts';
import { askDocker } from './docker/api.ts';
import { DockerWatch } from './docker/docker.ts';
import { findDockerSockets } from './docker/socket.ts';
import { FileWatch } from './files/file-watch.ts';
import { LinuxPlatform, realLinux } from './linux/platform.ts';
import type { Platform, Vitals } from './platform.ts';
import { SCAN_EVERY_MS, ScanPace } from './scan-pace.ts';
import { SideProbe } from './side-probe.ts';
import { TableWatch } from './table-watch.ts';
import { type FileSystem, Mounts } from './volumes/mounts.ts';
import { type Place, placesOf } from './volumes/places.ts';
import { type Volumes, VolumeWatch } from './volumes/volume-watch.ts';

interface Wanted {
  /** Scan the process table now. */
  processes?: boolean;
  /** The light is lit, so costly readings matter. */
  detail?: boolean;
  /** The mount points of the volumes that are blamed, on which it is worth searching for what takes the room. */
  search?: string[];
}

export interface ProbeOptions {
  home: Home;
  /** Use who owns which process as the monitor saved it, and save nothing. */
  readOnly?: boolean;
  /** How long the first reading waits for slow probes. Later ones wait only briefly. */
  firstWaitMs?: number;
  onFault?: OnFault;
  /** These stand in for the machine. */
  platform?: (onFault: OnFault) => Platform;
  now?: () => number;
  env?: NodeJS.ProcessEnv;
  fileSystem?: FileSystem;
}

/** Where agents write, the user's own processes, and our and each session's variables. */
interface Surroundings {
  places: Place[];
  processes: ProcessReading[];
  environments: Variables[];
}

/** How long a snapshot waits for slow readings. One that comes later goes into a later snapshot. */
const WAIT_MS = { first: 2000, asked: 1500, usual: 250 };
/** After this a reading counts as hung, and its section turns `null`. It must be shorter than `READING_LIFE_MS`. */
const HANG_MS = 15_000;
const LIT_EVERY_MS = 4000;

const thisPlatform = (onFault: OnFault): Platform =>
  process.platform === 'darwin' ? new DarwinPlatform(realMac, onFault) : new LinuxPlatform({ ...realLinux(), onFault });

/** Reads the whole machine into snapshots. */
export class Probe {
  private readonly platform: Platform;
  private readonly now: () => number;
  private readonly scanner: SessionScanner;
  private readonly pace = new ScanPace(() => this.scanner.mayHaveNews());
  private readonly tables: TableWatch;
  private readonly fileWatch: FileWatch;
  private readonly dockerWatch: DockerWatch;
  private readonly mounts: Mounts;
  private readonly volumeWatch: VolumeWatch;
  private readonly scans: SideProbe<ScanResult>;
  private readonly volumes: SideProbe<Volumes>;
  private readonly containers: SideProbe<DockerReading>;
  private readonly files: SideProbe<FileReading[]>;
  /** What follows from the last scan. */
  private surroundings?: Surroundings;
  private lastVolumes?: Volumes;
  private search: string[] = [];
  private isFirst = true;

  constructor(private readonly options: ProbeOptions) {
    const { home, readOnly, now = Date.now, env = process.env, onFault = () => {} } = options;
    const platform = (options.platform ?? thisPlatform)(onFault);
    const side = <T>(name: string): SideProbe<T> => new SideProbe(HANG_MS, now, (error) => onFault(name, error));
    this.platform = platform;
    this.now = now;
    this.scanner = new SessionScanner({ table: platform.processes, home, now, readOnly });
    this.tables = new TableWatch(platform, now, onFault);
    this.fileWatch = new FileWatch(platform.processes, now);
    this.mounts = new Mounts(options.fileSystem);
    this.volumeWatch = new VolumeWatch(this.mounts, now, onFault);
    const maySleep = process.platform === 'darwin';
    this.dockerWatch = new DockerWatch({ findSockets: () => findDockerSockets(env), ask: askDocker, now, maySleep });
    this.scans = side('processes');
    this.volumes = side('disk');
    this.containers = side('docker');
    this.files = side('files');
  }

  /** Call it every tick: it keeps its own cadence, and leaves out the sections that are not due. It never rejects. */
  async read(wanted: Wanted = {}): Promise<Snapshot> {
    const effort = { now: !!wanted.processes || this.isFirst, lit: !!wanted.detail };
    const waitMs = this.isFirst ? (this.options.firstWaitMs ?? WAIT_MS.first) : WAIT_MS[effort.now ? 'asked' : 'usual'];
    this.isFirst = false;
    this.search = wanted.search ?? this.search;
    const vitals = await this.platform.readVitals(effort);
    const at = this.now();
    const scanEveryMs = Math.min(this.pace.everyMs(vitals, effort, at), this.tables.see(vitals.limits, effort));

    const scan = this.scans.start(scanEveryMs, () => this.scan(vitals, effort));
    const volume = this.volumes.start(this.sideEveryMs(effort), () => this.readVolumes(scan));
    const files = volume && Promise.all([scan, volume]).then(() => this.startFiles(effort));
    const docker = this.containers.start(effort.now ? 0 : SCAN_EVERY_MS, () => this.dockerWatch.read(effort));
    if (scan || files || docker) await waitAtMost(waitMs, Promise.all([scan, files, docker]));

    const scanned = this.scans.take();
    const volumeNow = this.volumes.take();
    return {
      v: 1,
      at,
      ...vitals,
      limits: this.tables.complete(scanned ? this.platform.readLimits() : vitals.limits),
      disk: volumeNow && (volumeNow.home?.reading ?? null),
      volumes: volumeNow && [...volumeNow.others.map(({ reading }) => reading), ...volumeNow.silent],
      processes: scanned ? this.tables.annotate(scanned.processes) : scanned,
      sessions: scanned ? scanned.sessions : scanned,
      docker: this.containers.take(),
      files: volumeNow === null ? null : this.files.take(),
    };
  }

  /** The process table alone, at any moment. */
  readProcesses(): Promise<ProcessReading[]> {
    return this.scanner.readProcesses();
  }

  close(): void {
    this.platform.close();
  }

  private sideEveryMs(effort: Effort): number {
    return effort.now ? 0 : effort.lit ? LIT_EVERY_MS : SCAN_EVERY_MS;
  }

  private async scan(vitals: Vitals, effort: Effort): Promise<ScanResult> {
    const scanned = await this.scanner.scan(this.pace.markScan(vitals, effort, this.now()));
    this.surroundings = this.surroundingsOf(scanned);
    this.pace.markResult(scanned.processes, this.now());
    await waitAtMost(WAIT_MS.asked, this.tables.start(scanned.processes, effort));
    return scanned;
  }

  private surroundingsOf({ processes = [], details = [] }: Partial<ScanResult> = {}): Surroundings {
    const { env = process.env } = this.options;
    return {
      places: placesOf(env, details),
      processes: processes.filter(({ uid }) => uid === this.platform.processes.uid),
      environments: [env, ...details.map(({ variables }) => variables ?? {})],
    };
  }

  /** The first reading waits a little to learn where the sessions work. Later ones go by the scan before. */
  private async readVolumes(scan: Promise<void> | undefined): Promise<Volumes> {
    if (!this.surroundings) await waitAtMost(WAIT_MS.asked, scan);
    const { places } = this.surroundings ?? this.surroundingsOf();
    this.lastVolumes = await this.volumeWatch.read(this.options.home.root, places, this.search);
    return this.lastVolumes;
  }

  private startFiles(effort: Effort): Promise<void> | undefined {
    const { lastVolumes } = this;
    if (!lastVolumes) return undefined;
    const volumes = [lastVolumes.home ?? [], lastVolumes.others].flat();
    const isDead = (path: string): boolean => !!this.mounts.hungAt(path);
    const { processes, environments } = this.surroundings ?? this.surroundingsOf();
    return this.files.start(0, () => this.fileWatch.read({ effort, volumes, isDead, processes, environments }));
  }
}
