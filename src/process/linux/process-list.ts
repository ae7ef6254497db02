import { closeSync, openSync, readdirSync } from 'node:fs';
import { codeOf } from '../../core/errors.ts';
import { KiB } from '../../core/units.ts';
import type { KernelProcess } from '../../probe/platform.ts';
import { field, readKernelFile, readOpenFile, sumOfFields } from './kernel-files.ts';
import {
  factsOfStat,
  type LinuxBoot,
  parseProcStat,
  parseUid,
  readExecutable,
  readLinuxBoot,
  TICKS_PER_SECOND,
} from './stat.ts';

interface Entry {
  /** Its `stat` file. Once the process is gone, reading fails even if the PID has been given to another. */
  fd?: number;
  line: string;
  /** Absent for a kernel thread. */
  process?: KernelProcess;
  executable: string;
  threads: number;
  scan: number;
}

const MAX_KEPT_DESCRIPTORS = 8192;
/** `hidepid` hides other users' processes with these. */
const GONE_OR_HIDDEN = new Set(['ENOENT', 'ESRCH', 'EACCES', 'EPERM']);

/** Only pseudo-terminals, whose majors are 136 to 143. */
function terminalOf(device: number): string | undefined {
  const major = (device >> 8) & 0xfff;
  const minor = (device & 0xff) | ((device >>> 12) & 0xfff00);
  return major >= 136 && major <= 143 ? `/dev/pts/${(major - 136) * 256 + minor}` : undefined;
}

/**
 * The process table, without kernel threads. Most processes sleep between scans, so a scan is one read of an open
 * file for each, and more only for those whose line has changed.
 */
export class LinuxProcessList {
  private readonly entries = new Map<string, Entry>();
  private boot?: LinuxBoot;
  private spareDescriptors = 0;
  private scan = 0;

  constructor(private readonly proc: string) {}

  list(): KernelProcess[] {
    const boot = this.boot ?? this.begin();
    const processes: KernelProcess[] = [];
    this.scan += 1;
    readdirSync(this.proc).forEach((name) => {
      const first = name.charCodeAt(0);
      const process = first >= 0x31 && first <= 0x39 ? this.refresh(name, boot) : undefined;
      if (process) processes.push(process);
    });
    this.entries.forEach((entry, name) => {
      if (entry.scan !== this.scan) this.forget(name);
    });
    if (processes.length === 0) throw new Error(`${this.proc} lists no process`);
    return processes;
  }

  /** As of the last scan. */
  executableOf(pid: number): string | undefined {
    return this.entries.get(String(pid))?.executable;
  }

  /** As of the last scan. */
  threadsOf(uid: number): number {
    let threads = 0;
    this.entries.forEach((entry) => {
      if (entry.process?.uid === uid) threads += entry.threads;
    });
    return threads;
  }

  close(): void {
    for (const name of this.entries.keys()) this.forget(name);
  }

  private begin(): LinuxBoot {
    const maxOpenFiles = field(readKernelFile(`${this.proc}/self/limits`), 'Max open files            ') ?? 0;
    this.spareDescriptors = Math.min(MAX_KEPT_DESCRIPTORS, Math.floor(maxOpenFiles / 4));
    this.boot = readLinuxBoot(this.proc);
    return this.boot;
  }

  private refresh(name: string, boot: LinuxBoot): KernelProcess | undefined {
    const known = this.entries.get(name);
    const entry = known ?? { fd: undefined, line: '', process: undefined, executable: '', threads: 0, scan: 0 };
    if (!known) this.entries.set(name, entry);
    try {
      const line = this.readLine(name, entry);
      if (line !== entry.line) this.update(Number(name), entry, line, boot);
      entry.scan = this.scan;
      return entry.process;
    } catch (error) {
      this.forget(name);
      if (!GONE_OR_HIDDEN.has(codeOf(error) ?? '')) throw error;
      return known ? this.refresh(name, boot) : undefined;
    }
  }

  private readLine(name: string, entry: Entry): string {
    if (entry.fd !== undefined) return readOpenFile(entry.fd);
    const fd = openSync(`${this.proc}/${name}/stat`, 'r');
    // A command scans only once, and each doubling of its table of descriptors would cost it milliseconds.
    if (this.scan > 1 && this.spareDescriptors > 0) {
      this.spareDescriptors -= 1;
      entry.fd = fd;
    }
    try {
      return readOpenFile(fd);
    } finally {
      if (entry.fd === undefined) closeSync(fd);
    }
  }

  private update(pid: number, entry: Entry, line: string, boot: LinuxBoot): void {
    const stat = parseProcStat(line);
    const status = stat && !stat.isKernelThread ? readKernelFile(`${this.proc}/${pid}/status`) : undefined;
    const uid = parseUid(status ?? '');
    entry.process = undefined;
    entry.line = stat?.isKernelThread || uid !== undefined ? line : '';
    if (!stat || uid === undefined) return;
    entry.threads = stat.threads;
    entry.executable = readExecutable(pid, this.proc);
    entry.process = Object.assign(factsOfStat({ pid, uid, executable: entry.executable }, stat, boot), {
      cpuSeconds: stat.cpuTicks / TICKS_PER_SECOND,
      memoryBytes: footprintKiB(status) * KiB,
      terminal: terminalOf(stat.tty),
      isFork: stat.isFork,
    });
  }

  private forget(name: string): void {
    const fd = this.entries.get(name)?.fd;
    this.entries.delete(name);
    if (fd === undefined) return;
    closeSync(fd);
    this.spareDescriptors += 1;
  }
}

/** Mapped files are cache, and are left out. Sandboxed kernels such as gVisor give only the resident size. */
function footprintKiB(status: string | undefined): number {
  const anonymous = field(status, 'RssAnon:');
  return (anonymous ?? field(status, 'VmRSS:') ?? 0) + sumOfFields(status, ['RssShmem:', 'VmSwap:']);
}
