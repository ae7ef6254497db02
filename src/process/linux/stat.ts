import { readFileSync, readlinkSync } from 'node:fs';
import { codeOf } from '../../core/errors.ts';
import { shortHash } from '../../core/hash.ts';
import { formatIdentity, formatInstanceId, type InstanceId, type ProcessFacts, processName } from '../facts.ts';

export const TICKS_PER_SECOND = 100;
const KERNEL_THREAD_FLAG = 0x200000;
const FORK_FLAG = 0x40;

export interface ProcStat {
  name: string;
  state: string;
  ppid: number;
  pgid: number;
  tty: number;
  cpuTicks: number;
  startTicks: number;
  threads: number;
  isKernelThread: boolean;
  /** It has not run `exec` since it was forked. */
  isFork: boolean;
}

/** Fields 3, 4, 5, 7, 9, 14, 15, 20 and 22. */
const STAT_FIELDS =
  /^\) (\S) (\d{1,20}) (-?\d{1,20}) \S+ (-?\d{1,20}) \S+ (\d{1,20}) (?:\S+ ){4}(\d{1,20}) (\d{1,20}) (?:\S+ ){4}(\d{1,20}) \S+ (\d{1,20}) /;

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
    isKernelThread: (Number(match[5]) & KERNEL_THREAD_FLAG) !== 0,
    isFork: (Number(match[5]) & FORK_FLAG) !== 0,
    cpuTicks: Number(match[6]) + Number(match[7]),
    threads: Number(match[8]),
    startTicks: Number(match[9]),
  };
}

/** The effective user, from `/proc/PID/status`. */
export function parseUid(status: string): number | undefined {
  const uid = /^Uid:\s+\d+\s+(\d+)/m.exec(status)?.[1];
  return uid === undefined ? undefined : Number(uid);
}

export interface LinuxBoot extends Pick<InstanceId, 'boot' | 'pidNamespace'> {
  bootedAt: number;
}

export function readLinuxBoot(proc = '/proc'): LinuxBoot {
  return {
    boot: shortHash(readFileSync(`${proc}/sys/kernel/random/boot_id`, 'utf8')),
    pidNamespace: shortHash(readlinkSync(`${proc}/self/ns/pid`)),
    bootedAt: Number(/^btime (\d+)/m.exec(readFileSync(`${proc}/stat`, 'utf8'))?.[1]) * 1000,
  };
}

/** '' for another user's process, a zombie or a kernel thread. An upgrade on disk does not make it another program. */
export function readExecutable(pid: number, proc = '/proc'): string {
  try {
    return readlinkSync(`${proc}/${pid}/exe`).replace(/ \(deleted\)$/, '');
  } catch {
    return '';
  }
}

/** The one place that words a Linux process's name and identity, so the probe and the kill checker always agree. */
export function factsOfStat(
  { pid, uid, executable }: { pid: number; uid: number; executable: string },
  stat: ProcStat,
  { boot, pidNamespace, bootedAt }: LinuxBoot,
): ProcessFacts {
  const instanceId = formatInstanceId({ boot, pidNamespace, pid, stamp: stat.startTicks });
  return {
    pid,
    ppid: stat.ppid,
    pgid: stat.pgid,
    uid,
    name: processName(stat.name, executable),
    startedAt: bootedAt + (stat.startTicks * 1000) / TICKS_PER_SECOND,
    instanceId,
    identity: formatIdentity(instanceId, executable),
    // The state is the first thread's, which may end while the others run on.
    zombie: (stat.state === 'Z' && stat.threads <= 1) || stat.state === 'X',
  };
}

export function readLinuxProcess(pid: number, machine: LinuxBoot, proc = '/proc'): ProcessFacts | undefined {
  try {
    const stat = parseProcStat(readFileSync(`${proc}/${pid}/stat`, 'utf8'));
    const uid = parseUid(readFileSync(`${proc}/${pid}/status`, 'utf8'));
    if (!stat || uid === undefined) return undefined;
    return factsOfStat({ pid, uid, executable: readExecutable(pid, proc) }, stat, machine);
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ESRCH') return undefined;
    throw error;
  }
}
