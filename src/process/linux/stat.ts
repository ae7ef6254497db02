// Turns `/proc/PID/stat` into a row of the process table.
import { readlinkSync } from 'node:fs';
import { codeOf } from '../../core/errors.ts';
import { shortHash } from '../../core/hash.ts';
import { safeName } from '../../core/safe-text.ts';
import { tryReadLink } from '../../store/files.ts';
import { formatIdentity, formatInstanceId, type InstanceId, type ProcessFacts } from '../facts.ts';
import { fileName } from '../launch.ts';
import { readKernelFileOrThrow, withoutDeletedMark } from './kernel-files.ts';
import { ignoresHangup, parseMemoryBytes, parseUid } from './status.ts';

export const TICKS_PER_SECOND = 100;
const KERNEL_THREAD_FLAG = 0x200000;
const FORK_FLAG = 0x40;

export interface ProcStat {
  name: string;
  state: string;
  ppid: number;
  pgid: number;
  tty: number;
  /** The process group that has its terminal. */
  foregroundPgid: number;
  cpuTicks: number;
  startTicks: number;
  threads: number;
  isKernelThread: boolean;
  /** It has not run `exec` since it was forked. */
  isFork: boolean;
}

/** Fields 3, 4, 5, 7, 8, 9, 14, 15, 20 and 22. */
const STAT_FIELDS =
  /^\) (\S) (\d{1,20}) (-?\d{1,20}) \S+ (-?\d{1,20}) (-?\d{1,20}) (\d{1,20}) (?:\S+ ){4}(\d{1,20}) (\d{1,20}) (?:\S+ ){4}(\d{1,20}) \S+ (\d{1,20}) /;

/** `/proc/PID/stat`. The name may hold anything, so the fields start after the last bracket. */
export function parseProcStat(text: string): ProcStat | undefined {
  const nameEnd = text.lastIndexOf(')');
  const match = nameEnd < 0 ? null : STAT_FIELDS.exec(text.slice(nameEnd));
  if (!match) return undefined;
  return {
    name: text.slice(text.indexOf('(') + 1, nameEnd),
    state: match[1] as string,
    ppid: Number(match[2]),
    pgid: Number(match[3]),
    tty: Number(match[4]),
    foregroundPgid: Number(match[5]),
    isKernelThread: (Number(match[6]) & KERNEL_THREAD_FLAG) !== 0,
    isFork: (Number(match[6]) & FORK_FLAG) !== 0,
    cpuTicks: Number(match[7]) + Number(match[8]),
    threads: Number(match[9]),
    startTicks: Number(match[10]),
  };
}

/** Such a thread has a folder in `/proc` too, though none that is listed. It signals no parent, so field 38 is -1. */
export const isLaterThread = (text: string): boolean => /^\)(?: \S+){35} -1 /.test(text.slice(text.lastIndexOf(')')));

/** The groups leave out fields 10 to 13, 16, 17 and 39. */
const BOOKKEEPING = /^(\)(?: \S+){7})(?: \S+){4}( \S+ \S+) \S+ \S+((?: \S+){21}) \S+/;

/**
 * A `stat` line without what moves when a process merely wakes or reaps a child: the counts of page faults, its
 * children's times and the core that it last ran on. Its state, times, sizes, signals and addresses are all left in.
 */
export function essenceOfStat(text: string): string {
  const nameEnd = text.lastIndexOf(')');
  return text.slice(0, nameEnd) + text.slice(nameEnd).replace(BOOKKEEPING, '$1$2$3');
}

export interface LinuxBoot extends Pick<InstanceId, 'boot' | 'pidNamespace'> {
  bootedAt: number;
}

export function readLinuxBoot(proc: string): LinuxBoot {
  return {
    boot: shortHash(readKernelFileOrThrow(`${proc}/sys/kernel/random/boot_id`)),
    pidNamespace: shortHash(readlinkSync(`${proc}/self/ns/pid`)),
    bootedAt: Number(/^btime (\d+)/m.exec(readKernelFileOrThrow(`${proc}/stat`))?.[1]) * 1000,
  };
}

/** A sandbox may show the /proc from outside it. */
export const isOwnProc = (proc: string): boolean => tryReadLink(`${proc}/self`) === String(process.pid);

/** '' for another user's process, a zombie or a kernel thread. An upgrade on disk does not make it another program. */
export const readExecutable = (proc: string, pid: number): string =>
  withoutDeletedMark(tryReadLink(`${proc}/${pid}/exe`) ?? '');

/** Only pseudo-terminals, whose majors are 136 to 143. */
function terminalOf(device: number): string | undefined {
  const major = (device >> 8) & 0xfff;
  const minor = (device & 0xff) | ((device >>> 12) & 0xfff00);
  return major >= 136 && major <= 143 ? `/dev/pts/${(major - 136) * 256 + minor}` : undefined;
}

/** Linux lets a process name itself. Many put their arguments there, and recent Node names only its main thread. */
export function processName(kernelName: string, executable: string): string {
  const file = fileName(executable);
  if (file !== '' && kernelName.endsWith('MainThread')) return safeName(file);
  return safeName(file.startsWith(kernelName) ? kernelName : kernelName.replace(/:?[ =].*/s, ''));
}

/** Every Linux row is made here, so a scan and the check before a signal always agree on a name and an identity. */
export function factsOf(
  pid: number,
  stat: ProcStat,
  status: string,
  executable: string,
  { boot, pidNamespace, bootedAt }: LinuxBoot,
): ProcessFacts | undefined {
  const uid = parseUid(status);
  if (uid === undefined) return undefined;
  const instanceId = formatInstanceId({ boot, pidNamespace, pid, stamp: stat.startTicks });
  return {
    pid,
    ppid: stat.ppid,
    pgid: stat.pgid,
    uid,
    name: processName(stat.name, executable),
    executable,
    startedAt: bootedAt + (stat.startTicks * 1000) / TICKS_PER_SECOND,
    instanceId,
    identity: formatIdentity(instanceId, executable),
    // The state is the first thread's, which may end while the others run on.
    zombie: (stat.state === 'Z' && stat.threads <= 1) || stat.state === 'X',
    cpuSeconds: stat.cpuTicks / TICKS_PER_SECOND,
    memoryBytes: parseMemoryBytes(status),
    terminal: terminalOf(stat.tty),
    isForeground: stat.foregroundPgid === stat.pgid || undefined,
    isFork: stat.isFork,
    ignoresHangup: ignoresHangup(status, executable || stat.name),
  };
}

/** Throws for a process that we may not read, which must not pass for one that is gone. */
export function readLinuxProcess(proc: string, pid: number, boot: LinuxBoot): ProcessFacts | undefined {
  try {
    const stat = parseProcStat(readKernelFileOrThrow(`${proc}/${pid}/stat`));
    return stat && factsOf(pid, stat, readKernelFileOrThrow(`${proc}/${pid}/status`), readExecutable(proc, pid), boot);
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ESRCH') return undefined;
    throw error;
  }
}
