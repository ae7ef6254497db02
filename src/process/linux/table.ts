import { readlinkSync } from 'node:fs';
import { tryLook } from '../../core/errors.ts';
import { tryReadLink } from '../../store/files.ts';
import { ownUid, type ProcessFacts, readVisible } from '../facts.ts';
import { type Launch, variableIn, type WantedVariables } from '../launch.ts';
import { walkUp } from '../tree.ts';
import type { Effort, IoCounters, OpenFile, PipeEnd, ProcessIo, ProcessTable, TreeUsage, Turnover } from '../types.ts';
import { readKernelFile, readKernelFileOrThrow, withoutDeletedMark } from './kernel-files.ts';
import { readCommand, readLaunch } from './launch.ts';
import { findNamedPipes } from './named-pipes.ts';
import { readIo, readIoBytes, readOpenFiles, readPipeEnds } from './open-files.ts';
import { ProcScanner } from './scanner.ts';
import { isOwnProc, type LinuxBoot, readLinuxBoot, readLinuxProcess } from './stat.ts';
import { hasSignal } from './status.ts';
import { isConnectionOf } from './tcp.ts';
import { readUsage } from './usage.ts';

/** Reads `/proc`. It starts no command, so it works when no process can be started. */
export class LinuxProcessTable implements ProcessTable {
  counted?: { all: number; ofUser: number };
  private boot?: LinuxBoot;
  private scanner?: ProcScanner;

  constructor(
    private readonly proc = '/proc',
    readonly uid = ownUid(),
  ) {}

  readScope(): LinuxBoot {
    this.boot ??= readLinuxBoot(this.proc);
    return this.boot;
  }

  read(pids: number[]): ProcessFacts[] {
    const boot = this.readScope();
    // A signal to one of its PIDs would reach another process.
    if (!isOwnProc(this.proc)) throw new Error("/proc is another PID namespace's");
    return pids.flatMap((pid) => readLinuxProcess(this.proc, pid, boot) ?? []);
  }

  list(): ProcessFacts[] {
    return new ProcScanner(this.proc).scan();
  }

  async scan(effort?: Effort): Promise<ProcessFacts[]> {
    this.scanner ??= new ProcScanner(this.proc);
    const processes = this.scanner.scan(effort?.quiet);
    this.counted = this.scanner.countThreads(this.uid);
    return processes;
  }

  readTurnover(watchedPids: number[]): Turnover | undefined {
    return this.scanner?.readTurnover(watchedPids);
  }

  readAncestors(pid: number): ProcessFacts[] {
    const rows: ProcessFacts[] = [];
    walkUp(pid, (each) => {
      const [row] = readVisible(this, [each]);
      if (row && each !== pid) rows.push(row);
      return row?.ppid || undefined;
    });
    return rows;
  }

  async readLaunches(processes: ProcessFacts[], wanted: WantedVariables): Promise<Map<number, Launch>> {
    const launches = new Map<number, Launch>();
    for (const facts of processes) {
      const launch = readLaunch(this.proc, facts, wanted);
      // In the middle of an exec a process has no arguments yet.
      if (launch.argv.length > 0 || facts.zombie) launches.set(facts.pid, launch);
    }
    return launches;
  }

  readCommands(processes: ProcessFacts[]): Launch[] {
    return processes.map((facts) => readCommand(this.proc, facts));
  }

  readArguments(pid: number): { argv: string[]; isExact: boolean } {
    return { argv: readKernelFileOrThrow(`${this.proc}/${pid}/cmdline`).split('\0').filter(Boolean), isExact: true };
  }

  readEnvironment(pid: number): string[] {
    return tryLook(() => readKernelFileOrThrow(`${this.proc}/${pid}/environ`, undefined, 'latin1').split('\0')) ?? [];
  }

  readVariable(pid: number, name: string): string | undefined {
    return variableIn(this.readEnvironment(pid), name);
  }

  ignoresSignal(pid: number, name: NodeJS.Signals): boolean {
    return hasSignal(readKernelFile(`${this.proc}/${pid}/status`) ?? '', 'SigIgn', name);
  }

  mayHandleSignal(pid: number, name: NodeJS.Signals): boolean {
    const status = readKernelFile(`${this.proc}/${pid}/status`) ?? '';
    return !status.includes('SigCgt:') || hasSignal(status, 'SigCgt', name) || hasSignal(status, 'SigIgn', name);
  }

  listLockHolders(): number[] {
    const locks = readKernelFile(`${this.proc}/locks`) ?? '';
    return Array.from(locks.matchAll(/^\d+: POSIX +\w+ +WRITE +(\d+)/gm), ([, pid]) => Number(pid));
  }

  readUsage(tree: ProcessFacts[]): TreeUsage {
    return readUsage(this.proc, tree);
  }

  async readFolders(pids: number[]): Promise<Map<number, string>> {
    const folders = new Map<number, string>();
    for (const pid of pids) {
      const folder = tryReadLink(`${this.proc}/${pid}/cwd`);
      if (folder) folders.set(pid, withoutDeletedMark(folder));
    }
    return folders;
  }

  readOpenFiles(pids: number[]): Promise<OpenFile[]> {
    return readOpenFiles(this.proc, pids);
  }

  readIo(pids: number[]): Promise<Map<number, ProcessIo>> {
    return readIo(this.proc, pids);
  }

  async readIoBytes(pids: number[]): Promise<Map<number, IoCounters>> {
    return readIoBytes(this.proc, pids);
  }

  readStreams(pid: number): string[] {
    const pathOf = (fd: number): string => `${this.proc}/${pid}/fd/${fd}`;
    return [readlinkSync(pathOf(0)), readlinkSync(pathOf(1)), tryReadLink(pathOf(2)) ?? ''];
  }

  listNamedPipes(pids: number[], among: number[]): PipeEnd[] {
    return findNamedPipes(this.proc, pids, among);
  }

  listPipeEnds(): PipeEnd[] {
    return this.list().flatMap(({ pid }) => readPipeEnds(this.proc, pid));
  }

  /** As of the last scan, by PID, for those that have several. */
  listThreads(): Map<number, number> {
    return this.scanner?.listThreads() ?? new Map();
  }

  isOwnConnection(fromPort: number, toPort: number): Promise<boolean> {
    return isConnectionOf(this.proc, this.uid, fromPort, toPort);
  }

  close(): void {
    this.scanner?.close();
    this.scanner = undefined;
  }
}
