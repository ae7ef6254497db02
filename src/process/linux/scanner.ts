import { closeSync, existsSync, openSync, readdirSync } from 'node:fs';
import { codeOf, tryLook } from '../../core/errors.ts';
import type { ProcessFacts } from '../facts.ts';
import type { Effort, Turnover } from '../types.ts';
import { field, NUMBER_BYTES, ONE_READ, readKernelFile, reread, wholeNumber } from './kernel-files.ts';
import {
  essenceOfStat,
  factsOf,
  isLaterThread,
  isOwnProc,
  type LinuxBoot,
  parseProcStat,
  readExecutable,
  readLinuxBoot,
} from './stat.ts';

interface Entry {
  /** Its `stat` file. Once the process is gone, reading fails even if the PID has been given to another. */
  fd?: number;
  /** What that file last held, if `facts` are true of it. */
  line?: string;
  /** The last two readings gave the same line. */
  isAsleep?: boolean;
  /** Absent for a kernel thread. */
  facts?: ProcessFacts;
  threads?: number;
  /** The number of the last listing of `/proc` that had it. */
  listing?: number;
}

const MAX_KEPT_DESCRIPTORS = 8192;
/** To try one PID costs about as much as to list three. */
const TRIED_SHARE = 0.25;
/** `hidepid` hides other users' processes with these. */
const GONE_OR_HIDDEN = new Set(['ENOENT', 'ESRCH', 'EACCES', 'EPERM']);

/**
 * Lists the processes in `/proc`, without kernel threads. Most sleep between two scans, so the `stat` file of one that
 * is seen a second time is kept open: it then costs one read a scan, and more only when its line has changed. With 460
 * processes that measured 5 ms a scan, against 31 ms. A scanner that has scanned only once holds nothing open.
 */
export class ProcScanner {
  private readonly entries = new Map<number, Entry>();
  private readonly boot: LinuxBoot;
  private spareDescriptors: number;
  private listing = 0;
  private isOurNamespace?: boolean;
  private lastPidAtScan = Number.NaN;

  constructor(private readonly proc: string) {
    this.boot = readLinuxBoot(proc);
    const maxOpenFiles = field(readKernelFile(`${proc}/self/limits`), 'Max open files            ') ?? 0;
    this.spareDescriptors = Math.min(MAX_KEPT_DESCRIPTORS, Math.floor(maxOpenFiles / 4));
  }

  /** A process comes back as the same object while nothing in it changes, or while it sleeps on a `quiet` machine. */
  scan(quiet?: Effort['quiet']): ProcessFacts[] {
    this.lastPidAtScan = this.readLastPid();
    const { pids, newPids, endedPids } = this.list();
    for (const pid of endedPids) this.forget(pid);
    const started = new Map(newPids.map((pid) => [pid, this.refresh(pid)]));
    for (const facts of started.values()) this.wake(facts?.ppid ?? 0);
    const processes = pids
      .map((pid) => {
        if (started.has(pid)) return started.get(pid);
        const entry = this.entries.get(pid);
        const isPassedOver = quiet && entry?.isAsleep && !quiet.exceptPids.has(pid) && !this.isOrphaned(entry);
        return isPassedOver ? entry.facts : this.refresh(pid);
      })
      .filter((facts) => facts !== undefined);
    if (processes.length === 0) throw new Error(`${this.proc} lists no process`);
    return processes;
  }

  /** Reads only the processes that the last scan did not see, and their parents. */
  readTurnover(watchedPids: number[]): Turnover {
    const { newPids, endedPids } = this.tryPids(watchedPids) ?? this.list();
    const started = newPids
      .map((pid) => this.tryReadLine(pid))
      .flatMap((line) => (!isLaterThread(line) && parseProcStat(line)) || [])
      .filter(({ isKernelThread }) => !isKernelThread)
      .map(({ name, ppid }) => ({ name, ppid, parentName: parseProcStat(this.tryReadLine(ppid))?.name }));
    return { started, endedPids };
  }

  /** As of the last scan. */
  countThreads(uid: number): { all: number; ofUser: number } {
    const counted = { all: 0, ofUser: 0 };
    this.entries.forEach(({ facts, threads = 0 }) => {
      counted.all += threads;
      if (facts?.uid === uid) counted.ofUser += threads;
    });
    return counted;
  }

  listThreads(): Map<number, number> {
    return new Map([...this.entries].flatMap(([pid, { threads = 1 }]) => (threads > 1 ? [[pid, threads]] : [])));
  }

  close(): void {
    for (const pid of this.entries.keys()) this.forget(pid);
  }

  /** The kernel hands out PIDs in order, so while they are few it is cheaper to try each than to list all. */
  private tryPids(watchedPids: number[]): Record<'newPids' | 'endedPids', number[]> | undefined {
    const { lastPidAtScan } = this;
    const count = this.readLastPid() - lastPidAtScan;
    if (!(count >= 0 && count + watchedPids.length <= TRIED_SHARE * this.entries.size)) return undefined;
    const isThere = (pid: number): boolean => existsSync(`${this.proc}/${pid}`);
    const given = Array.from({ length: count }, (_, index) => lastPidAtScan + 1 + index);
    return {
      newPids: given.filter((pid) => !this.entries.has(pid) && isThere(pid)),
      endedPids: watchedPids.filter((pid) => !isThere(pid)),
    };
  }

  /** NaN where the kernel does not tell, or would tell of another PID namespace than this `/proc` shows. */
  private readLastPid(): number {
    this.isOurNamespace ??= isOwnProc(this.proc);
    if (!this.isOurNamespace) return Number.NaN;
    return wholeNumber(readKernelFile(`${this.proc}/sys/kernel/ns_last_pid`, NUMBER_BYTES)) ?? Number.NaN;
  }

  /** New and ended since the last scan. */
  private list(): Record<'pids' | 'newPids' | 'endedPids', number[]> {
    const listing = ++this.listing;
    const pids = readdirSync(this.proc).map(Number).filter(Number.isInteger);
    const newPids = pids.filter((pid) => {
      const entry = this.entries.get(pid);
      if (entry) entry.listing = listing;
      return !entry;
    });
    const endedPids: number[] = [];
    this.entries.forEach((entry, pid) => {
      if (entry.listing !== listing) endedPids.push(pid);
    });
    return { pids, newPids, endedPids };
  }

  /** The parent of a new process may run another program by now, which would decide whose the child is. */
  private wake(ppid: number): void {
    const parent = this.entries.get(ppid);
    if (parent) parent.isAsleep = false;
  }

  /** Its line has changed though it has not run. */
  private isOrphaned({ facts }: Entry): boolean {
    return !!facts?.ppid && !this.entries.has(facts.ppid);
  }

  private tryReadLine(pid: number): string {
    return tryLook(() => this.readLine(pid, this.entries.get(pid) ?? {}, false)) ?? '';
  }

  private refresh(pid: number): ProcessFacts | undefined {
    const known = this.entries.get(pid);
    const entry = known ?? {};
    if (!known) this.entries.set(pid, entry);
    try {
      const line = this.readLine(pid, entry, known !== undefined);
      entry.isAsleep = line === entry.line;
      if (entry.isAsleep) return entry.facts;
      if (entry.line && essenceOfStat(line) === essenceOfStat(entry.line)) entry.line = line;
      else this.update(pid, entry, line);
      return entry.facts;
    } catch (error) {
      this.forget(pid);
      if (!GONE_OR_HIDDEN.has(codeOf(error) ?? '')) throw error;
      // The file that was kept open may be that of an earlier process with this PID.
      return known && this.refresh(pid);
    }
  }

  private readLine(pid: number, entry: Entry, mayKeepOpen: boolean): string {
    const fd = entry.fd ?? openSync(`${this.proc}/${pid}/stat`, 'r');
    if (entry.fd === undefined && mayKeepOpen && this.spareDescriptors > 0) {
      this.spareDescriptors -= 1;
      entry.fd = fd;
    }
    try {
      return reread(fd);
    } finally {
      if (entry.fd === undefined) closeSync(fd);
    }
  }

  private update(pid: number, entry: Entry, line: string): void {
    const stat = parseProcStat(line);
    const status = stat && !stat.isKernelThread && readKernelFile(`${this.proc}/${pid}/status`, ONE_READ);
    entry.facts = stat && status ? factsOf(pid, stat, status, readExecutable(this.proc, pid), this.boot) : undefined;
    entry.threads = stat?.threads;
    // What could not be read is tried again at the next scan, even if the line stays the same.
    entry.line = entry.facts || stat?.isKernelThread ? line : undefined;
  }

  private forget(pid: number): void {
    const fd = this.entries.get(pid)?.fd;
    this.entries.delete(pid);
    if (fd === undefined) return;
    closeSync(fd);
    this.spareDescriptors += 1;
  }
}
