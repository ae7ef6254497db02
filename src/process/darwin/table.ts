import { Cadence } from '../../core/cadence.ts';
import { tryLook } from '../../core/errors.ts';
import { shortHash } from '../../core/hash.ts';
import { MINUTE_MS } from '../../core/units.ts';
import type { ProcessFacts } from '../facts.ts';
import { type Launch, variableIn, type WantedVariables } from '../launch.ts';
import { walkUp } from '../tree.ts';
import type { Effort, IoCounters, OnFault, OpenFile, PipeEnd, ProcessIo, ProcessTable, TreeUsage } from '../types.ts';
import { Footprints } from './footprints.ts';
import { launchOf, readCommands, readLaunches } from './launches.ts';
import {
  isOwnConnection,
  listPipeEnds,
  readFolder,
  readFolders,
  readIo,
  readIoBytes,
  readOpenFiles,
  readStreams,
} from './lsof.ts';
import { type Mac, SYSCTL } from './mac.ts';
import { factsOfRow, isUnmeasured, listingArgs, PS, PS_TIMEOUT_MS, type PsRow, parseListing } from './ps.ts';
import { readUsage } from './usage.ts';

const BOOT_ARGS = ['-n', 'kern.bootsessionuuid'];
const SYSCTL_TIMEOUT_MS = 5000;

function bootOf(sessionUuid: string): string {
  if (sessionUuid.trim() === '') throw new Error(`${SYSCTL} gives no kern.bootsessionuuid`);
  return shortHash(sessionUuid.trim());
}

/** Reads a Mac's processes through its own commands, as few of them as will do. */
export class DarwinProcessTable implements ProcessTable {
  readonly uid: number;
  counted?: { all: number; ofUser: number };
  private footprints: Footprints;
  private readonly launchReads = new Cadence();
  private lastScan = new Map<number, PsRow>();
  private boot?: string;

  /** `compressorShare` is the share of RAM that the compressor holds, for a caller that knows it. */
  constructor(
    private readonly mac: Mac,
    private readonly onFault: OnFault = () => {},
    private readonly compressorShare: () => number = () => 0,
  ) {
    this.uid = mac.uid;
    this.footprints = new Footprints(mac, onFault);
  }

  readScope(): { boot: string; pidNamespace: string } {
    this.boot ??= bootOf(this.mac.runSync(SYSCTL, BOOT_ARGS));
    return { boot: this.boot, pidNamespace: '0' };
  }

  read(pids: number[]): ProcessFacts[] {
    if (pids.length === 0) return [];
    const rows = parseListing(this.mac.runSync(PS, listingArgs(pids)));
    return rows.filter(({ pid }) => pids.includes(pid)).map((row) => factsOfRow(row, this.readScope()));
  }

  list(): ProcessFacts[] {
    return parseListing(this.mac.runSync(PS, listingArgs())).map((row) => factsOfRow(row, this.readScope()));
  }

  async scan(effort: Effort): Promise<ProcessFacts[]> {
    this.boot ??= bootOf(await this.mac.run(SYSCTL, BOOT_ARGS, SYSCTL_TIMEOUT_MS));
    const [listing, footprints] = await Promise.all([
      this.mac.run(PS, listingArgs(), PS_TIMEOUT_MS),
      this.footprints.read(effort, this.compressorShare()),
    ]);
    const rows = parseListing(listing);
    if (footprints) this.footprints.join(rows, footprints);
    for (const row of rows.filter(isUnmeasured)) {
      // A counter must not fall to 0 because ps could not read the task this once.
      const before = this.lastScan.get(row.pid);
      if (before?.startedAt === row.startedAt) row.cpuSeconds = before.cpuSeconds;
    }
    this.lastScan = new Map(rows.map((row) => [row.pid, row]));
    this.counted = { all: rows.length, ofUser: rows.filter(({ uid }) => uid === this.uid).length };
    return rows.map((row) => factsOfRow(row, this.readScope(), this.footprints.bytesOf(row)));
  }

  /** One listing costs less than a command for each step up. */
  readAncestors(pid: number): ProcessFacts[] {
    const rows = new Map(this.list().map((row) => [row.pid, row]));
    const line = walkUp(pid, (each) => rows.get(each)?.ppid);
    return line.slice(1).flatMap((each) => rows.get(each) ?? []);
  }

  /** A Mac starts small helpers all the time, and each look costs a command. So what is not urgent waits for a batch. */
  async readLaunches(
    processes: ProcessFacts[],
    wanted: WantedVariables,
    isUrgent: boolean,
  ): Promise<Map<number, Launch>> {
    const isReadable = ({ uid, zombie }: ProcessFacts): boolean => uid === this.uid && !zombie;
    const own = processes.filter(isReadable);
    const others = processes.filter((facts) => !isReadable(facts));
    const byName = new Map(others.map(({ pid, executable }) => [pid, launchOf(executable, '')]));
    if (own.length === 0 || !this.launchReads.take(this.mac.now(), isUrgent ? 0 : MINUTE_MS)) return byName;
    try {
      return new Map([...byName, ...(await readLaunches(this.mac, own, wanted))]);
    } catch (error) {
      this.onFault('arguments', error);
      return byName;
    }
  }

  readCommands(processes: ProcessFacts[]): Launch[] {
    return readCommands(this.mac, processes);
  }

  readArguments(pid: number): { argv: string[]; isExact: boolean } {
    const line = this.mac.runSync(PS, ['-xww', '-o', 'args=', '-p', `${pid}`]);
    return { argv: line.trim().split(/\s+/), isExact: false };
  }

  readEnvironment(): string[] {
    return [];
  }

  readVariable(pid: number, name: string): string | undefined {
    return tryLook(() => {
      const words = this.mac.runSync(PS, ['-xwwE', '-o', 'args=', '-p', `${pid}`]).split(/\s/);
      return variableIn(words, name);
    });
  }

  ignoresSignal(): boolean {
    return false;
  }

  mayHandleSignal(): boolean {
    return true;
  }

  readUsage(tree: ProcessFacts[], isSwapping: boolean): TreeUsage {
    return readUsage(this.mac, tree, isSwapping);
  }

  readFolders(pids: number[]): Promise<Map<number, string>> {
    return readFolders(this.mac, pids);
  }

  readFolder(pid: number): string | undefined {
    return readFolder(this.mac, pid);
  }

  readOpenFiles(pids: number[]): Promise<OpenFile[]> {
    return readOpenFiles(this.mac, pids);
  }

  readIo(pids: number[]): Promise<Map<number, ProcessIo>> {
    return readIo(this.mac, pids);
  }

  readIoBytes(pids: number[]): Promise<Map<number, IoCounters>> {
    return readIoBytes(this.mac, pids);
  }

  readStreams(pid: number): string[] {
    return readStreams(this.mac, pid);
  }

  listPipeEnds(): PipeEnd[] {
    return listPipeEnds(this.mac);
  }

  isOwnConnection(fromPort: number, toPort: number): Promise<boolean> {
    return isOwnConnection(this.mac, fromPort, toPort);
  }

  close(): void {
    this.footprints = new Footprints(this.mac, this.onFault);
    this.lastScan.clear();
  }
}
