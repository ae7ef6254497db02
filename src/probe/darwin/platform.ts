import { couldBeClient } from '../../clients/recognise.ts';
import { Cadence } from '../../core/cadence.ts';
import { MINUTE_MS } from '../../core/units.ts';
import { Footprints } from '../../process/darwin/footprints.ts';
import { LISTING_ARGS, launchOf, PS, readLaunches } from '../../process/darwin/launches.ts';
import {
  foldersArgs,
  LSOF,
  type LsofRow,
  openFilesArgs,
  openFilesOf,
  PTY_ARGS,
  parseLsof,
  tiesOf,
} from '../../process/darwin/lsof.ts';
import type { Mac } from '../../process/darwin/mac.ts';
import { darwinBoot, factsOfRow, type PsRow, parseListing } from '../../process/darwin/ps.ts';
import type { Launch, WantedVariables } from '../../process/launch.ts';
import type { Effort, KernelProcess, OnFault, OpenFile, Platform, Ties, Vitals } from '../platform.ts';
import { DarwinVitals } from './vitals.ts';

const PS_TIMEOUT_MS = 10_000;
const QUICK_LSOF_TIMEOUT_MS = 3000;
const LSOF_TIMEOUT_MS = 15_000;

/** From `major/minor`. The console's major is 0. */
const terminalOf = (device: string | undefined): string | undefined => {
  const minor = /^[1-9]\d*\/(\d{1,3})$/.exec(device ?? '')?.[1];
  return minor && `/dev/ttys${minor.padStart(3, '0')}`;
};

/** Reads a Mac through its own commands, as few of them as will do. */
export class DarwinPlatform implements Platform {
  readonly uid: number;
  private readonly vitals: DarwinVitals;
  private readonly footprints: Footprints;
  private readonly launchReads = new Cadence();
  private rows = new Map<number, PsRow>();

  constructor(
    private readonly mac: Mac,
    private readonly onFault: OnFault,
  ) {
    this.uid = mac.uid;
    this.vitals = new DarwinVitals(mac, onFault);
    this.footprints = new Footprints(mac, onFault);
  }

  readVitals(effort: Effort): Promise<Vitals> {
    return this.vitals.read(effort);
  }

  readLimits(): Vitals['limits'] {
    return this.vitals.readLimits();
  }

  async listProcesses(effort: Effort): Promise<KernelProcess[]> {
    const boot = darwinBoot(await this.vitals.readBootSession());
    const [listing, footprints] = await Promise.all([
      this.mac.run(PS, LISTING_ARGS, PS_TIMEOUT_MS),
      this.footprints.read(effort, this.vitals.compressorShare),
    ]);
    const rows = parseListing(listing);
    if (footprints) this.footprints.join(rows, footprints);
    this.vitals.processCounts = { all: rows.length, ofUser: rows.filter(({ uid }) => uid === this.uid).length };
    const before = this.rows;
    this.rows = new Map(rows.map((row) => [row.pid, row]));
    return rows.map((row) => {
      // A counter must not fall to 0 because ps could not read the task this once.
      if (row.state[0] === '?' && before.get(row.pid)?.startedAt === row.startedAt) {
        row.cpuSeconds = before.get(row.pid)?.cpuSeconds ?? 0;
      }
      const measures = {
        cpuSeconds: row.cpuSeconds,
        memoryBytes: this.footprints.bytesOf(row),
        terminal: terminalOf(row.tty),
      };
      return Object.assign(factsOfRow(row, boot), measures);
    });
  }

  /** A Mac starts small helpers all the time. Those wait for a minute's batch; what could be a client does not. */
  async readLaunches(
    processes: KernelProcess[],
    wanted: WantedVariables,
    effort: Effort,
  ): Promise<Map<number, Launch>> {
    const rows = processes.flatMap(({ pid }) => this.rows.get(pid) ?? []);
    const isReadable = ({ uid, state }: PsRow): boolean => uid === this.uid && state[0] !== 'Z';
    const byName = rows.filter((row) => !isReadable(row)).map(({ pid, ucomm }) => [pid, launchOf(ucomm, '')] as const);
    const own = rows.filter(isReadable);
    const isUrgent = effort.now || effort.lit || own.some(({ ucomm }) => couldBeClient(ucomm));
    if (own.length === 0 || !this.launchReads.take(this.mac.now(), isUrgent ? 0 : MINUTE_MS)) return new Map(byName);
    try {
      return new Map([
        ...byName,
        ...(await readLaunches(own, wanted, (args) => this.mac.run(PS, args, PS_TIMEOUT_MS))),
      ]);
    } catch (error) {
      this.onFault('arguments', error);
      return new Map(byName);
    }
  }

  async readFolders(pids: number[]): Promise<Map<number, string>> {
    const rows = parseLsof(await this.mac.run(LSOF, foldersArgs(pids), QUICK_LSOF_TIMEOUT_MS));
    return new Map(rows.flatMap(({ pid, n: path }) => (path?.startsWith('/') ? [[pid, path] as const] : [])));
  }

  async readOpenFiles(pids: number[]): Promise<OpenFile[]> {
    return openFilesOf(await this.listDescriptors(pids));
  }

  async readTies(pids: number[]): Promise<Map<number, Ties>> {
    return tiesOf(await this.listDescriptors(pids));
  }

  async countPtys(): Promise<Map<number, number>> {
    const counts = new Map<number, number>();
    for (const { pid } of parseLsof(await this.mac.run(LSOF, PTY_ARGS, LSOF_TIMEOUT_MS))) {
      counts.set(pid, (counts.get(pid) ?? 0) + 1);
    }
    return counts;
  }

  close(): void {}

  private async listDescriptors(pids: number[]): Promise<LsofRow[]> {
    if (pids.length === 0) return [];
    const timeoutMs = pids.length > 50 ? LSOF_TIMEOUT_MS : QUICK_LSOF_TIMEOUT_MS;
    return parseLsof(await this.mac.run(LSOF, openFilesArgs(pids), timeoutMs));
  }
}
