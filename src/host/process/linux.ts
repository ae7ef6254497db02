import { readFileSync, readlinkSync } from 'node:fs';
import { codeOf } from '../../model/errors.ts';
import { safeName } from '../../model/safe-text.ts';
import { type Birth, formatBirth, formatIdentity, type ProcessFacts, shortHash } from './facts.ts';

export const TICKS_PER_SECOND = 100;

export interface ProcStat {
  name: string;
  state: string;
  ppid: number;
  pgid: number;
  tty: number;
  cpuTicks: number;
  startTicks: number;
  residentPages: number;
}

/** `/proc/PID/stat`. The name may hold anything, so the fields start after the last bracket. */
export function parseProcStat(text: string): ProcStat | undefined {
  const nameEnd = text.lastIndexOf(')');
  const fields = text.slice(nameEnd + 2).split(' ', 22);
  if (nameEnd < 0 || fields.length < 22) return undefined;
  return {
    name: text.slice(text.indexOf('(') + 1, nameEnd),
    state: fields[0] as string,
    ppid: Number(fields[1]),
    pgid: Number(fields[2]),
    tty: Number(fields[4]),
    cpuTicks: Number(fields[11]) + Number(fields[12]),
    startTicks: Number(fields[19]),
    residentPages: Number(fields[21]),
  };
}

export interface LinuxBoot extends Pick<Birth, 'boot' | 'pidNamespace'> {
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

export function readLinuxProcess(pid: number, machine: LinuxBoot): ProcessFacts | undefined {
  try {
    const stat = parseProcStat(readFileSync(`/proc/${pid}/stat`, 'utf8'));
    const uid = /^Uid:\s+\d+\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1];
    if (!stat || uid === undefined) return undefined;
    const birth = formatBirth({ ...machine, pid, stamp: stat.startTicks });
    return {
      pid,
      ppid: stat.ppid,
      pgid: stat.pgid,
      uid: Number(uid),
      name: safeName(stat.name),
      startedAt: machine.bootedAt + (stat.startTicks * 1000) / TICKS_PER_SECOND,
      birth,
      identity: formatIdentity(birth, readExecutable(pid)),
      zombie: stat.state === 'Z' || stat.state === 'X',
    };
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ESRCH') return undefined;
    throw error;
  }
}
